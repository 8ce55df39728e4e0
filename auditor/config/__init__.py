"""Finds and reads a project's config."""

from auditor.config.loader import find_config, load_config, parse_config, read_config_text
from auditor.config.settings import Config

__all__ = ["Config", "find_config", "load_config", "parse_config", "read_config_text"]
