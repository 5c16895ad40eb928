"""Many samples together."""
