"""Reads the entries of rules/, so that each can be a test."""

from auditor.datafiles import rule_file, rule_names


def rule_tables(folder, table):
    return [entry for name in rule_names(folder) for entry in rule_file(name).get(table, ())]
