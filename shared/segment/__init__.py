"""From depth to calls."""
