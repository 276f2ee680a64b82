<Metadata namespace="bench">
  <Event name="Instant" startTime="false" thread="true">
    <Field name="a" type="long"/>
    <Field name="b" type="long"/>
    <Field name="c" type="int"/>
    <Field name="text" type="string"/>
  </Event>
  <Event name="Timed" thread="true">
    <Field name="a" type="long"/>
    <Field name="b" type="long"/>
    <Field name="c" type="int"/>
    <Field name="text" type="string"/>
  </Event>
  <Event name="Traced" startTime="false" thread="true" stackTrace="true">
    <Field name="a" type="long"/>
    <Field name="b" type="long"/>
    <Field name="c" type="int"/>
    <Field name="text" type="string"/>
  </Event>
  <Event name="Disabled" startTime="false" thread="true" enabled="false">
    <Field name="a" type="long"/>
    <Field name="b" type="long"/>
    <Field name="c" type="int"/>
    <Field name="text" type="string"/>
  </Event>
</Metadata>
