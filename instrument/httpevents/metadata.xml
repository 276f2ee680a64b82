<Metadata namespace="http" description="What a program serves and asks for through net/http.">
  <Event name="Request" category="HTTP" label="Request" thread="true" context="true" inFlight="true"
         description="A handler has answered a request, or has taken over its connection. A panic, an error and a status from 500 are always kept.">
    <Field name="method" type="string" label="Method"/>
    <Field name="route" type="string" label="Route" description="The pattern that matched, without its method. Empty if none did."/>
    <Field name="path" type="string" sensitive="true" label="Path"/>
    <Field name="status" type="ushort" label="Status" description="0 if none was sent."/>
    <Field name="requestSize" type="ulong" contentType="bytes" label="Request Body" description="Its declared length, or else what the handler has read."/>
    <Field name="responseSize" type="ulong" contentType="bytes" label="Response Body"/>
    <Field name="hijacked" type="boolean" label="Hijacked"/>
    <Field name="parentSpanId" type="spanid" label="Caller's Span"/>
    <Field name="error" type="string" optional="true" label="Error" description="The kind of failure, in words that hold none of the data."/>
    <Field name="errorText" type="error" sensitive="true" label="Text of the Error"/>
  </Event>

  <Event name="ClientRequest" category="HTTP" label="Client Request" thread="true" context="true" inFlight="true"
         description="A call has ended, with the last of its response's body. An error and a status from 500 are always kept.">
    <Field name="method" type="string" label="Method"/>
    <Field name="host" type="string" label="Host"/>
    <Field name="path" type="string" sensitive="true" label="Path"/>
    <Field name="status" type="ushort" label="Status" description="0 if none came."/>
    <Field name="requestSize" type="ulong" contentType="bytes" optional="true" label="Request Body" description="Absent if its length was not known beforehand."/>
    <Field name="responseSize" type="ulong" contentType="bytes" label="Response Body" description="What the program has read."/>
    <Field name="connectionWait" type="Tickspan" label="Wait for a Connection" description="For one from the pool, or for dialling a new one."/>
    <Field name="untilHeaders" type="Tickspan" label="Time Until the Response's Headers"/>
    <Field name="error" type="string" optional="true" label="Error" description="The kind of failure, in words that hold none of the data."/>
    <Field name="errorText" type="error" sensitive="true" label="Text of the Error"/>
  </Event>
</Metadata>
