"""What every HTTP way in shares. It does no input or output of its own."""
