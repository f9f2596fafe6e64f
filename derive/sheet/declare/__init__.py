"""The first pass: what a sheet declares, and what it says that was not understood."""
