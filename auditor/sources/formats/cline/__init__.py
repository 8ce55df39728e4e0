"""Cline's logs: the SDK's messages, the extension's `ui_messages.json`, and the Markdown export."""
