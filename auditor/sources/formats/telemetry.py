"""OpenTelemetry traces, which are recognised only to say why they are not read."""

from collections.abc import Iterable

from auditor.events import Event
from auditor.model import InputError
from auditor.sources.formats.common.values import Record, records_of
from auditor.sources.reader import Reader


class TelemetryReader(Reader):
    format = "opentelemetry"

    @classmethod
    def recognises(cls, record: Record) -> bool:
        """Spans about a model, in the envelope of OTLP, Tempo or Jaeger."""
        groups = records_of(record.get("resourceSpans") or record.get("batches") or record.get("data"))
        return any({"scopeSpans", "spans"} & group.keys() and "'gen_ai." in repr(group) for group in groups)

    def feed(self, record: Record, line: int) -> Iterable[Event]:
        raise InputError(
            self.path or "-",
            "an OpenTelemetry trace has no standard place for a command's output or exit status, so it is not read; "
            "give the agent's own session log instead",
        )
