"""The handout for an objective, or for moment conditions, that the user wrote."""
