"""The kinds of problem that a set can hold."""
