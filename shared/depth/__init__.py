"""From counts to depth: what each bin should hold, and how noisy it is."""
