<Metadata namespace="test">
  <Event name="Texts" startTime="false">
    <Field name="added" type="int"/>
    <Field name="color" type="Color"/>
    <Field name="text" type="string"/>
  </Event>
  <Type name="Color">
    <Value name="Blue"/>
    <Value name="Red"/>
  </Type>
</Metadata>
