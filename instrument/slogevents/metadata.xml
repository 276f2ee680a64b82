<Metadata namespace="slog" description="What a program logs through log/slog.">
  <Event name="Record" category="Log" label="Log Record" startTime="false" thread="true" context="true" throttle="1000/s"
         description="A record has been logged. Its attributes are left out. One from the level ERROR is always kept.">
    <Field name="level" type="string" label="Level"/>
    <Field name="message" type="string" label="Message" description="Cut at 2 KiB. Empty unless a slog.Logger has sent the record from the same goroutine."/>
    <Field name="line" type="string" sensitive="true" optional="true" label="Line" description="The text of any other record, such as a line of package log, which has its values in it. Cut at 2 KiB."/>
  </Event>
</Metadata>
