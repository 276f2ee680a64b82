<Metadata namespace="otel" description="The spans of OpenTelemetry's SDK.">
  <Event name="Span" category="OpenTelemetry" label="Span" thread="true" context="true"
         description="A span has ended, on this goroutine. Its attributes, events and links are left out. One with the status Error is always kept.">
    <Field name="name" type="string" label="Name"/>
    <Field name="scope" type="string" label="Tracer's Name"/>
    <Field name="kind" type="Kind" label="Kind"/>
    <Field name="parentSpanId" type="spanid" label="Parent Span"/>
    <Field name="failed" type="boolean" label="Failed"/>
    <Field name="errorText" type="string" sensitive="true" optional="true" label="Description of the Status"/>
  </Event>

  <Type name="Kind" description="The values have OpenTelemetry's numbers.">
    <Value name="Internal"/>
    <Value name="Server"/>
    <Value name="Client"/>
    <Value name="Producer"/>
    <Value name="Consumer"/>
  </Type>
</Metadata>
