<Metadata namespace="grpc" description="What a program serves and asks for through grpc-go.">
  <Event name="Call" category="gRPC" label="Call" thread="true" context="true" inFlight="true"
         description="A call has ended, or on a client one attempt at it. Its messages and metadata are left out. One whose code is not OK is always kept.">
    <Field name="method" type="string" label="Method"/>
    <Field name="side" type="Side" label="Side"/>
    <Field name="code" type="string" label="Status Code"/>
    <Field name="sent" type="ulong" label="Messages Sent"/>
    <Field name="sentSize" type="ulong" contentType="bytes" label="Size Sent" description="As on the wire."/>
    <Field name="received" type="ulong" label="Messages Received"/>
    <Field name="receivedSize" type="ulong" contentType="bytes" label="Size Received" description="As on the wire."/>
    <Field name="parentSpanId" type="spanid" label="Caller's Span"/>
    <Field name="errorText" type="error" sensitive="true" label="Text of the Error"/>
  </Event>

  <Type name="Side">
    <Value name="Server"/>
    <Value name="Client"/>
  </Type>
</Metadata>
