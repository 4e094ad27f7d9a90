"""Each cue is an event on the current span. Needs opentelemetry-sdk."""

from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor

import cuecard

provider = TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter()))

session = cuecard.Engine().session("chat-1")
with provider.get_tracer("agent").start_as_current_span("tool call"):
    session.after_tool("write_file", {"path": "hello.py"}, "Wrote hello.py")
