"""The HTML report and the QC summary."""
