<Metadata namespace="bench">
  <Event name="Instant" startTime="false" thread="true">
    <Field name="a" type="long"/>
    <Field name="b" type="long"/>
    <Field name="c" type="int"/>
    <Field name="text" type="string"/>
  </Event>
  <Event name="Flying" thread="true" inFlight="true">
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
  <Event name="Small" startTime="false">
    <Field name="a" type="int"/>
    <Field name="b" type="int"/>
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
  <Event name="Slow" thread="true" threshold="1 s">
    <Field name="a" type="long"/>
    <Field name="b" type="long"/>
    <Field name="c" type="int"/>
    <Field name="text" type="string"/>
  </Event>
  <Event name="Throttled" startTime="false" thread="true" throttle="1/s">
    <Field name="a" type="long"/>
    <Field name="b" type="long"/>
    <Field name="c" type="int"/>
    <Field name="text" type="string"/>
  </Event>
  <Event name="Probed" startTime="false" thread="true" probe="probed">
    <Field name="a" type="long"/>
    <Field name="b" type="long"/>
    <Field name="c" type="int"/>
    <Field name="text" type="string"/>
  </Event>
  <Event name="Line" startTime="false">
    <Field name="a" type="long"/>
    <Field name="b" type="long"/>
    <Field name="c" type="int"/>
    <Field name="text" type="string"/>
    <Verbose line="time={startTime:2006-01-02T15:04:05Z07:00} a={a} b={b} c={c} text={text}"/>
  </Event>
  <Event name="Secret" startTime="false" thread="true">
    <Field name="a" type="long"/>
    <Field name="b" type="long"/>
    <Field name="c" type="int"/>
    <Field name="text" type="string" sensitive="true"/>
  </Event>
  <Event name="Visit" startTime="false" thread="true">
    <Field name="user" type="User"/>
  </Event>
  <Type name="User">
    <Field name="email" type="string" sensitive="true"/>
    <Field name="tier" type="int"/>
  </Type>
  <Event name="Empty" startTime="false" thread="true"/>
  <Event name="Wide" startTime="false" thread="true">
    <Field name="f0" type="long"/>
    <Field name="f1" type="long"/>
    <Field name="f2" type="long"/>
    <Field name="f3" type="int"/>
    <Field name="f4" type="long"/>
    <Field name="f5" type="long"/>
    <Field name="f6" type="long"/>
    <Field name="f7" type="int"/>
    <Field name="f8" type="long"/>
    <Field name="f9" type="long"/>
    <Field name="f10" type="long"/>
    <Field name="f11" type="int"/>
    <Field name="f12" type="long"/>
    <Field name="f13" type="long"/>
    <Field name="f14" type="long"/>
    <Field name="f15" type="int"/>
    <Field name="f16" type="long"/>
    <Field name="f17" type="long"/>
    <Field name="f18" type="long"/>
    <Field name="f19" type="int"/>
    <Field name="f20" type="long"/>
    <Field name="f21" type="long"/>
    <Field name="f22" type="long"/>
    <Field name="f23" type="int"/>
    <Field name="f24" type="long"/>
    <Field name="f25" type="long"/>
    <Field name="f26" type="long"/>
    <Field name="f27" type="int"/>
    <Field name="f28" type="long"/>
    <Field name="f29" type="long"/>
    <Field name="f30" type="long"/>
    <Field name="f31" type="int"/>
    <Field name="f32" type="long"/>
    <Field name="f33" type="long"/>
    <Field name="f34" type="long"/>
    <Field name="f35" type="int"/>
    <Field name="f36" type="long"/>
    <Field name="f37" type="long"/>
    <Field name="f38" type="long"/>
    <Field name="f39" type="int"/>
  </Event>
  <Event name="Floats" startTime="false" thread="true">
    <Field name="a" type="double"/>
    <Field name="b" type="double"/>
    <Field name="c" type="float"/>
    <Field name="d" type="float"/>
  </Event>
  <Event name="Array" startTime="false" thread="true">
    <Field name="values" type="long" array="true"/>
  </Event>
  <Event name="Reference" startTime="false" thread="true">
    <Field name="tenant" type="Tenant"/>
  </Event>
  <Event name="Named" startTime="false" thread="true">
    <Field name="a" type="long"/>
    <Field name="b" type="long"/>
    <Field name="c" type="int"/>
    <Field name="text" type="Symbol"/>
  </Event>
  <Event name="Sampled" startTime="false" thread="true" throttle="1000/s">
    <Field name="a" type="long"/>
    <Field name="b" type="long"/>
    <Field name="c" type="int"/>
    <Field name="text" type="string"/>
  </Event>
  <Event name="Spanned" startTime="false" thread="true" context="true">
    <Field name="a" type="long"/>
    <Field name="b" type="long"/>
    <Field name="c" type="int"/>
    <Field name="text" type="string"/>
  </Event>
  <Type name="Tenant">
    <Field name="name" type="string"/>
    <Field name="tier" type="int"/>
  </Type>
  <Type name="Route">
    <Field name="hops" type="string" array="true"/>
    <Field name="cost" type="double"/>
  </Type>
</Metadata>
