"""Problems as files that a learning platform imports."""
