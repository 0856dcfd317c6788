"""The built-in validators and detector, and the look-up of any part that a policy names."""
