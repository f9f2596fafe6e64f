"""One typed term for scalars, vectors, matrices and random variables, and deciding claims on it."""
