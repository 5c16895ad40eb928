"""From abnormal reads to junctions, and from junctions and depth to refined calls."""
