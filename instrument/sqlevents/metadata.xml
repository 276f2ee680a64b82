<Metadata namespace="sql" description="What a program asks of its databases through database/sql. Failures are always kept.">
  <Event name="Query" category="SQL" label="Query" thread="true" context="true" inFlight="true"
         description="A statement has run, and its rows have been closed.">
    <Field name="statement" type="string" label="Statement" description="With ? for each literal, without comments, and cut at 2 KiB."/>
    <Field name="rows" type="ulong" optional="true" label="Rows" description="Those that the program has read, or that the statement has changed."/>
    <Field name="error" type="string" optional="true" label="Error" description="The kind of failure, in words that hold none of the data."/>
    <Field name="errorText" type="error" sensitive="true" label="Text of the Error"/>
  </Event>

  <Event name="Prepare" category="SQL" label="Prepare" thread="true" context="true" inFlight="true" description="A statement has been prepared.">
    <Field name="statement" type="string" label="Statement" description="As for a Query."/>
    <Field name="error" type="string" optional="true" label="Error" description="The kind of failure, in words that hold none of the data."/>
    <Field name="errorText" type="error" sensitive="true" label="Text of the Error"/>
  </Event>

  <Event name="Transaction" category="SQL" label="Transaction" thread="true" context="true" inFlight="true"
         description="A transaction has ended. It has held a connection for all of its duration.">
    <Field name="committed" type="boolean" label="Committed"/>
    <Field name="statements" type="uint" label="Statements"/>
    <Field name="error" type="string" optional="true" label="Error" description="The kind of failure, in words that hold none of the data."/>
    <Field name="errorText" type="error" sensitive="true" label="Text of the Error"/>
  </Event>

  <Event name="Connect" category="SQL" label="Connect" thread="true" context="true" inFlight="true" description="The pool has opened a connection.">
    <Field name="error" type="string" optional="true" label="Error" description="The kind of failure, in words that hold none of the data."/>
    <Field name="errorText" type="error" sensitive="true" label="Text of the Error"/>
  </Event>

  <Event name="Pool" category="SQL" label="Pool" period="1 s" final="true" description="The connections of one sql.DB. It also comes when that is closed.">
    <Field name="pool" type="uint" label="Pool" description="Counts the pools of the process from 1."/>
    <Field name="driver" type="string" label="Driver's Package"/>
    <Field name="maxOpen" type="uint" label="Limit" description="0 for none."/>
    <Field name="inUse" type="uint" label="In Use"/>
    <Field name="idle" type="uint" label="Idle"/>
    <Field name="waits" type="ulong" label="Waits for a Connection" description="Since the pool was opened."/>
    <Field name="waited" type="Tickspan" label="Time Spent Waiting" description="Since the pool was opened, by all goroutines together."/>
  </Event>
</Metadata>
