<?xml version="1.0" encoding="UTF-8"?>
<Metadata namespace="shop" description="The events of the example shop.">

  <Event name="Request" category="Shop, HTTP" label="Request" thread="true" context="true" inFlight="true"
         description="The shop has answered a request.">
    <Field name="path" type="string"/>
    <Field name="size" type="ulong" contentType="bytes" label="Response Size"/>
    <Field name="outcome" type="Outcome"/>
    <Field name="tenant" type="Tenant"/>
  </Event>

  <Event name="Query" category="Shop, Storage" label="Query" thread="true" stackTrace="true" context="true"
         threshold="1 ms" throttle="1000/s" description="A query was slow, or failed.">
    <Field name="table" type="string"/>
    <Field name="rows" type="uint"/>
    <Field name="err" type="error" label="Error"/>
  </Event>

  <Counter name="orders" units="events" label="Orders Placed"/>

  <Type name="Outcome">
    <Value name="Served"/>
    <Value name="NotFound" label="Not found"/>
    <Value name="TimedOut" label="Timed out"/>
  </Type>

  <Type name="Tenant" description="A customer of the shop's platform.">
    <Field name="name" type="string"/>
    <Field name="tier" type="int"/>
  </Type>
</Metadata>
