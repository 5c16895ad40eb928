"""Trained models that ship with cnvlet, as plain arrays."""
