<Metadata namespace="shop" description="The events of a shop.">
  <Event name="Order" was="Purchase" category="Shop, Checkout, Payment" label="Order" description="A customer has paid."
         context="true" thread="true" retain="true" level="totals,items,everything">
    <Field name="card" was="pan" type="string" sensitive="true" label="Card Number"/>
    <Field name="shipTo" goName="Destination" type="Place" struct="true"/>
    <Field name="depot" type="Place"/>
    <Field name="wait" type="Tickspan" optional="true"/>
    <Field name="outcome" type="Outcome"/>
    <Field name="failure" type="error"/>
  </Event>
  <Event name="Download" category="Shop, HTTP" throttle="100/s">
    <Field name="size" type="ulong" contentType="bytes"/>
    <Verbose line="sent {size}"/>
  </Event>
  <Event name="Hostile" category="&lt;/summary&gt;&lt;img src=x&gt;" label="&lt;/script&gt;&lt;img src=x&gt;&#x202e;txet&#x85;" description="שלום (a+b)*"/>
  <Type name="Place" was="Address" experimental="true"><Field name="city" type="string"/></Type>
  <Type name="Outcome"><Value name="Paid" was="Settled"/><Value name="Declined"/></Type>
  <Counter name="visits" units="events"/>
</Metadata>
