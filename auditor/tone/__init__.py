"""Measures praise, criticism and empty agreement. The only package that imports spaCy."""
