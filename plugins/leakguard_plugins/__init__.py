"""First-party plugins. They use public names only, and import their host when they are used."""
