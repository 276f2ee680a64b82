<!-- What every catalog has without declaring it. The built-in types have the
     layouts that readers of JDK 25's recordings expect; Class adds a last field. -->
<Metadata namespace="jdk">
  <XmlType name="boolean" javaType="boolean"/>
  <XmlType name="byte" javaType="byte"/>
  <XmlType name="short" javaType="short"/>
  <XmlType name="int" javaType="int"/>
  <XmlType name="long" javaType="long"/>
  <XmlType name="ubyte" javaType="byte" unsigned="true"/>
  <XmlType name="ushort" javaType="short" unsigned="true"/>
  <XmlType name="uint" javaType="int" unsigned="true"/>
  <XmlType name="ulong" javaType="long" unsigned="true"/>
  <XmlType name="char" javaType="char"/>
  <XmlType name="float" javaType="float"/>
  <XmlType name="double" javaType="double"/>
  <XmlType name="string" javaType="java.lang.String"/>
  <XmlType name="error" javaType="error"/>
  <XmlType name="traceid" javaType="traceid"/>
  <XmlType name="spanid" javaType="spanid"/>
  <XmlType name="Ticks" javaType="long" contentType="tickstamp"/>
  <XmlType name="Tickspan" javaType="long" contentType="tickspan"/>
  <XmlType name="Thread" javaType="java.lang.Thread"/>
  <XmlType name="Class" javaType="java.lang.Class"/>

  <XmlContentType name="bytes" annotation="jdk.jfr.DataAmount(BYTES)"/>
  <XmlContentType name="bytes-per-second" annotation="jdk.jfr.DataAmount(BYTES), jdk.jfr.Frequency"/>
  <XmlContentType name="bits-per-second" annotation="jdk.jfr.DataAmount(BITS), jdk.jfr.Frequency"/>
  <XmlContentType name="hertz" annotation="jdk.jfr.Frequency"/>
  <XmlContentType name="nanos" annotation="jdk.jfr.Timespan(NANOSECONDS)"/>
  <XmlContentType name="micros" annotation="jdk.jfr.Timespan(MICROSECONDS)"/>
  <XmlContentType name="millis" annotation="jdk.jfr.Timespan(MILLISECONDS)"/>
  <XmlContentType name="seconds" annotation="jdk.jfr.Timespan(SECONDS)"/>
  <XmlContentType name="tickspan" annotation="jdk.jfr.Timespan(TICKS)"/>
  <XmlContentType name="tickstamp" annotation="jdk.jfr.Timestamp(TICKS)"/>
  <XmlContentType name="epochmillis" annotation="jdk.jfr.Timestamp(MILLISECONDS_SINCE_EPOCH)"/>
  <XmlContentType name="percentage" annotation="jdk.jfr.Percentage"/>
  <XmlContentType name="address" annotation="jdk.jfr.MemoryAddress"/>

  <Type name="Thread" label="Thread" description="A goroutine, or a thread that the program speaks of.">
    <Field name="osName" type="string" label="System Name"/>
    <Field name="osThreadId" type="long" label="System Id"/>
    <Field name="javaName" type="string" label="Name"/>
    <Field name="javaThreadId" type="long" label="Id" description="For a goroutine, its number."/>
    <Field name="group" type="ThreadGroup" label="Group"/>
    <Field name="virtual" type="boolean" label="Virtual"/>
  </Type>
  <Type name="ThreadGroup" label="Thread Group">
    <Field name="parent" type="ThreadGroup" label="Parent"/>
    <Field name="name" type="string" label="Name"/>
  </Type>
  <Type name="Class" label="Class" description="In a Go stack trace, one source file of a package.">
    <Field name="classLoader" type="ClassLoader" label="Loader"/>
    <Field name="name" type="Symbol" label="Name"/>
    <Field name="package" type="Package" label="Package"/>
    <Field name="modifiers" type="int" label="Modifiers"/>
    <Field name="hidden" type="boolean" label="Hidden"/>
    <Field name="sourceFile" type="Symbol" label="Source File"/>
  </Type>
  <Type name="ClassLoader" label="Class Loader">
    <Field name="type" type="Class" label="Type"/>
    <Field name="name" type="Symbol" label="Name"/>
  </Type>
  <Type name="Package" label="Package">
    <Field name="name" type="Symbol" label="Name"/>
    <Field name="module" type="Module" label="Module"/>
    <Field name="exported" type="boolean" label="Exported"/>
  </Type>
  <Type name="Module" label="Module">
    <Field name="name" type="Symbol" label="Name"/>
    <Field name="version" type="Symbol" label="Version"/>
    <Field name="location" type="Symbol" label="Location"/>
    <Field name="classLoader" type="ClassLoader" label="Loader"/>
  </Type>
  <Type name="Method" label="Method" description="A function or method.">
    <Field name="type" type="Class" label="Type"/>
    <Field name="name" type="Symbol" label="Name"/>
    <Field name="descriptor" type="Symbol" label="Descriptor" description="A Java signature, such as ()V; the JDK's tools fail on an empty one."/>
    <Field name="modifiers" type="int" label="Modifiers"/>
    <Field name="hidden" type="boolean" label="Hidden"/>
  </Type>
  <Type name="Symbol" label="Symbol" description="A string that is stored once per chunk.">
    <Field name="string" type="string" label="String"/>
  </Type>
  <Type name="StackTrace" label="Stack Trace">
    <Field name="truncated" type="boolean" label="Truncated"/>
    <Field name="frames" type="StackFrame" array="true" struct="true" label="Frames" description="Innermost first."/>
  </Type>
  <Type name="StackFrame" label="Stack Frame">
    <Field name="method" type="Method" label="Method"/>
    <Field name="lineNumber" type="int" label="Line"/>
    <Field name="bytecodeIndex" type="int" label="Bytecode Index"/>
    <Field name="type" type="FrameType" label="Type"/>
  </Type>
  <Type name="FrameType" label="Frame Type">
    <Field name="description" type="string" label="Description"/>
  </Type>
</Metadata>
