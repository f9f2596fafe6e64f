"""What is printed is what is proved: each equation is read back from its LaTeX, and decided."""
