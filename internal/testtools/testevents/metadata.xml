<Metadata namespace="test">
  <Event name="Numbers" startTime="false" category="Test, Types" label="Numbers" description="Every number.">
    <Field name="flag" type="boolean"/>
    <Field name="i8" type="byte"/>
    <Field name="u8" type="ubyte"/>
    <Field name="i16" type="short"/>
    <Field name="u16" type="ushort"/>
    <Field name="i32" type="int"/>
    <Field name="u32" type="uint"/>
    <Field name="i64" type="long"/>
    <Field name="u64" type="ulong"/>
    <Field name="letter" type="char"/>
    <Field name="f32" type="float"/>
    <Field name="f64" type="double"/>
  </Event>
  <Event name="Units" startTime="false" category="Test, Types">
    <Field name="span" type="Tickspan"/>
    <Field name="nanos" type="ulong" contentType="nanos"/>
    <Field name="micros" type="long" contentType="micros"/>
    <Field name="millis" type="int" contentType="millis"/>
    <Field name="seconds" type="ushort" contentType="seconds"/>
    <Field name="at" type="Ticks"/>
    <Field name="epoch" type="long" contentType="epochmillis"/>
    <Field name="size" type="ulong" contentType="bytes"/>
    <Field name="rate" type="double" contentType="bytes-per-second"/>
    <Field name="load" type="float" contentType="percentage"/>
    <Field name="address" type="ulong" contentType="address"/>
  </Event>
  <Event name="Texts" startTime="false" category="Test, Types">
    <Field name="text" type="string"/>
    <Field name="symbol" type="Symbol"/>
    <Field name="err" type="error"/>
    <Field name="color" type="Color"/>
  </Event>
  <Event name="Arrays" startTime="false" category="Test, Types">
    <Field name="bytes" type="ubyte" array="true"/>
    <Field name="longs" type="ulong" array="true"/>
    <Field name="doubles" type="double" array="true"/>
    <Field name="texts" type="string" array="true"/>
    <Field name="waits" type="Tickspan" array="true"/>
    <Field name="colors" type="Color" array="true"/>
    <Field name="points" type="Point" array="true" struct="true"/>
    <Field name="tenants" type="Tenant" array="true"/>
  </Event>
  <Event name="Refs" startTime="false" category="Test, Types">
    <Field name="point" type="Point" struct="true"/>
    <Field name="tenant" type="Tenant"/>
    <Field name="node" type="Node"/>
    <Field name="place" type="Point"/>
    <Field name="worker" type="Thread"/>
    <Field name="caller" type="StackTrace"/>
  </Event>
  <Event name="Numbered" startTime="false" thread="true" category="Test">
    <Field name="n" type="long"/>
  </Event>
  <Event name="Work" thread="true" stackTrace="true" threshold="1 ms" category="Test">
    <Field name="name" type="string"/>
    <Field name="size" type="ulong" contentType="bytes"/>
  </Event>
  <Event name="Call" thread="true" category="Test">
    <Field name="serial" type="long"/>
    <Field name="key" type="string"/>
    <Field name="failed" type="boolean"/>
    <Field name="share" type="double" contentType="percentage"/>
    <Field name="answer" type="Answer"/>
    <Field name="tenant" type="Tenant"/>
  </Event>
  <Event name="Traced" startTime="false" context="true" category="Test"/>
  <Event name="Sampled" startTime="false" stackTrace="true" throttle="100/s" level="some,all" category="Test"/>
  <Event name="Quiet" cutoff="true" enabled="false" category="Test"/>
  <Event name="Edge" period="everyChunk" category="Test, Periodic">
    <Field name="n" type="long"/>
  </Event>
  <Event name="Opening" period="beginChunk" category="Test, Periodic"/>
  <Event name="Gauge" period="1 h" category="Test, Periodic">
    <Field name="n" type="long"/>
  </Event>
  <Event name="Maybe" startTime="false" category="Test, Types">
    <Field name="u8" type="ubyte" optional="true"/>
    <Field name="i32" type="int" optional="true"/>
    <Field name="u64" type="ulong" optional="true"/>
    <Field name="f32" type="float" optional="true"/>
    <Field name="f64" type="double" optional="true"/>
    <Field name="text" type="string" optional="true"/>
    <Field name="wait" type="int" contentType="millis" optional="true"/>
    <Field name="color" type="Color" optional="true"/>
    <Field name="tenant" type="Tenant" optional="true"/>
    <Verbose><maybe u8="{u8}" both="{i32}/{u64}" f64="{f64|null=none}" tenant="{tenant.name}">{text}</maybe></Verbose>
  </Event>
  <Event name="Formats" thread="true" category="Test, Verbose" probe="formats" probeArgs="text, n, node.owner.name, color, duration, ok">
    <Field name="n" type="int"/>
    <Field name="ratio" type="double"/>
    <Field name="text" type="string"/>
    <Field name="ok" type="boolean"/>
    <Field name="color" type="Color"/>
    <Field name="node" type="Node"/>
    <Field name="err" type="error"/>
    <Field name="raw" type="ubyte" array="true"/>
    <Verbose line="{n} {n:05d} {n:4x} {ratio} {ratio:.2f} {text} {text:q} {ok|true=yes|false=no} {color} {color:d} {color|Red=\{red\}|*=other}
                   {node.next.owner.name} {node|null=none|*=some} {err} {raw} {duration} {duration:.1ms} {startTime:ms} {startTime:2006}"/>
  </Event>
  <Event name="CycleStart" startTime="false" category="Test, Verbose">
    <Field name="used" type="long"/>
    <Verbose cycle="join"/>
  </Event>
  <Event name="CycleStep" startTime="false" category="Test, Verbose">
    <Field name="name" type="string"/>
    <Verbose cycle="join"><step name="{name}"/></Verbose>
  </Event>
  <Event name="CycleEnd" startTime="false" category="Test, Verbose">
    <Field name="used" type="long"/>
    <Field name="freed" type="long" optional="true"/>
    <Verbose cycle="end"><end used="{used}" freed="{freed}"/></Verbose>
  </Event>
  <Event name="Login" startTime="false" thread="true" stackTrace="true" category="Test, Sensitive" was="SignIn" probe="login" probeArgs="email, pin, site, user.email">
    <Field name="site" type="string"/>
    <Field name="email" type="string" sensitive="true"/>
    <Field name="alias" type="Symbol" sensitive="true"/>
    <Field name="pin" type="int" sensitive="true"/>
    <Field name="balance" type="ulong" sensitive="true" optional="true"/>
    <Field name="admin" type="boolean" sensitive="true"/>
    <Field name="color" type="Color" sensitive="true"/>
    <Field name="tokens" type="string" array="true" sensitive="true"/>
    <Field name="home" type="Node" sensitive="true"/>
    <Field name="user" type="User"/>
    <Verbose line="{site} {email} {admin|true=admin|false=guest} {user.tier} {user.email:q} {home.owner.name}"/>
  </Event>
  <Event name="Meeting" startTime="false" category="Test, Sensitive">
    <Field name="host" type="User" struct="true"/>
    <Field name="guests" type="User" array="true"/>
  </Event>
  <Event name="Job" inFlight="true" context="true" stackTrace="true" category="Test, In Flight">
    <Field name="n" type="long"/>
    <Field name="name" type="string"/>
    <Field name="tenant" type="Tenant"/>
    <Field name="email" type="string" sensitive="true"/>
  </Event>
  <Event name="Batch" inFlight="true" thread="true" category="Test, In Flight">
    <Field name="items" type="string" array="true"/>
    <Field name="topic" type="Symbol"/>
    <Field name="user" type="User"/>
  </Event>
  <Event name="Step" inFlight="true" thread="true" enabled="false" category="Test, In Flight" description="It has nothing that keeps it from the shortcuts.">
    <Field name="name" type="string"/>
  </Event>

  <Counter name="hits" units="events"/>
  <Counter name="test.busy" units="ticks"/>
  <Counter name="depth" variability="variable"/>
  <Counter name="limit" units="bytes" variability="constant"/>

  <Type name="Color">
    <Value name="Red"/>
    <Value name="SeaGreen" label="Sea green"/>
    <Value name="Infrared" value="-5"/>
  </Type>
  <Type name="Answer">
    <Value name="unknown"/>
    <Value name="Yes" label="Aye"/>
    <Value name="Sure" label="Yes"/>
  </Type>
  <Type name="Point">
    <Field name="x" type="int"/>
    <Field name="y" type="double"/>
  </Type>
  <Type name="Tenant">
    <Field name="name" type="string"/>
    <Field name="tier" type="int"/>
  </Type>
  <Type name="User">
    <Field name="tier" type="int"/>
    <Field name="email" type="string" sensitive="true"/>
    <Field name="banned" type="boolean" sensitive="true"/>
    <Field name="boss" type="User"/>
  </Type>
  <Type name="Node">
    <Field name="owner" type="Tenant"/>
    <Field name="tags" type="string" array="true"/>
    <Field name="next" type="Node"/>
  </Type>
</Metadata>
