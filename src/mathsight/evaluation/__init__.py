"""Scoring answers against labels, and reporting the errors."""
