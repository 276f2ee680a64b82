<?xml version="1.0" encoding="UTF-8"?>
<Metadata namespace="vm" description="The events of the small virtual machine that examples/vm simulates.">

  <Event name="MetaspaceGCThreshold" category="VM, Metaspace" label="Metaspace Limit Moved" startTime="false"
         description="The amount of class metadata that starts a collection has changed.">
    <Field name="oldValue" type="ulong" contentType="bytes" label="Old Limit"/>
    <Field name="newValue" type="ulong" contentType="bytes" label="New Limit"/>
    <Field name="updater" type="GCThresholdUpdater" label="Moved By"/>
  </Event>

  <Event name="MetaspaceAllocationFailure" category="VM, Metaspace" label="Metaspace Full" startTime="false" stackTrace="true"
         description="Class metadata did not fit. The machine collects and tries again.">
    <Field name="classLoader" type="ClassLoader" label="Loader" description="Null for the boot loader."/>
    <Field name="hiddenClassLoader" type="boolean" label="Loader Is Hidden"/>
    <Field name="size" type="ulong" contentType="bytes" label="Size Asked For"/>
    <Field name="metadataType" type="MetadataType" label="Area"/>
    <Field name="metaspaceObjectType" type="MetaspaceObjectType" label="Purpose"/>
  </Event>

  <Event name="MetaspaceOOM" category="VM, Metaspace" label="Metaspace Exhausted" startTime="false" stackTrace="true"
         description="Class metadata did not fit even after a collection, and the class is not loaded.">
    <Field name="classLoader" type="ClassLoader" label="Loader" description="Null for the boot loader."/>
    <Field name="hiddenClassLoader" type="boolean" label="Loader Is Hidden"/>
    <Field name="size" type="ulong" contentType="bytes" label="Size Asked For"/>
    <Field name="metadataType" type="MetadataType" label="Area"/>
    <Field name="metaspaceObjectType" type="MetaspaceObjectType" label="Purpose"/>
  </Event>

  <Event name="ObjectCountAfterGC" category="VM, Heap" label="Heap Census" startTime="false" enabled="false"
         description="What survived a collection, for one class. It takes a walk of the whole heap, so it is off by default.">
    <Field name="gcId" type="uint" relation="GcId" label="Collection"/>
    <Field name="objectClass" type="Class" label="Class"/>
    <Field name="count" type="long" label="Objects"/>
    <Field name="totalSize" type="ulong" contentType="bytes" label="Size"/>
  </Event>

  <Event name="ShenandoahHeapRegionInformation" category="VM, Heap" label="Heap Region" period="everyChunk"
         description="The state of one region of the heap.">
    <Field name="index" type="uint" label="Region"/>
    <Field name="state" type="ShenandoahHeapRegionState" label="State"/>
    <Field name="start" type="ulong" contentType="address" label="First Address"/>
    <Field name="used" type="ulong" contentType="bytes" label="In Use"/>
  </Event>

  <Event name="ClassLoad" category="VM, Classes" label="Class Loaded" thread="true" stackTrace="true"
         probe="class__loaded" probeArgs="loadedClass.name, address, shared"
         description="The machine has defined a class.">
    <Field name="loadedClass" type="Class" label="Class"/>
    <Field name="definingClassLoader" type="ClassLoader" label="Defined By"/>
    <Field name="initiatingClassLoader" type="ClassLoader" label="Asked For By"/>
    <Field name="shared" type="boolean" label="From Shared Archive"/>
    <Field name="address" type="ulong" contentType="address" label="Address"/>
  </Event>

  <Event name="ClassUnload" category="VM, Classes" label="Class Unloaded" startTime="false" thread="true"
         probe="class__unloaded" probeArgs="unloadedClass.name, address, shared"
         description="A collection has freed a class whose loader is gone.">
    <Field name="unloadedClass" type="Class" label="Class"/>
    <Field name="definingClassLoader" type="ClassLoader" label="Defined By"/>
    <Field name="shared" type="boolean" label="From Shared Archive"/>
    <Field name="address" type="ulong" contentType="address" label="Address"/>
    <Verbose line="[Unloading class {unloadedClass.name} 0x{address:016x}]"/>
  </Event>

  <Event name="ClassLoadingStatistics" category="VM, Classes" label="Class Totals" period="everyChunk"
         description="How many classes have come and gone since the machine started.">
    <Field name="loadedClassCount" type="long" label="Loaded"/>
    <Field name="unloadedClassCount" type="long" label="Unloaded"/>
  </Event>

  <Event name="ConcurrentKickoff" category="VM, Heap" label="Concurrent Marking Starts" startTime="false" thread="true"
         description="The collector has begun to mark while the program runs.">
    <Field name="reason" type="KickoffReason" label="Reason"/>
    <Field name="languageReason" type="LanguageKickoffReason" label="Language's Reason" description="Counts only if the reason defers to it."/>
    <Field name="tenureFreeBytes" type="ulong" contentType="bytes" label="Free in the Old Space"/>
    <Field name="nurseryFreeBytes" type="ulong" contentType="bytes" optional="true" label="Free in the Nursery" description="Absent if the heap has no nursery."/>
    <Field name="traceTarget" type="ulong" contentType="bytes" label="To Be Marked"/>
    <Field name="kickOffThreshold" type="ulong" contentType="bytes" label="Threshold" description="Marking starts when less than this is free."/>
    <Field name="remainingFree" type="ulong" contentType="bytes" label="Free in All"/>
    <Verbose>
      <con event="kickoff" timestamp="{startTime:Jan 02 15:04:05 2006}">
        <kickoff reason="{reason|LanguageDefined={languageReason}}"/>
        <stats tenurefreebytes="{tenureFreeBytes}" nurseryfreebytes="{nurseryFreeBytes}" tracetarget="{traceTarget}" kickoff="{kickOffThreshold}"/>
      </con>
    </Verbose>
  </Event>

  <!-- The names that jstat -class looks for. -->
  <Counter name="java.cls.loadedClasses" goName="LoadedClasses" units="events" label="Classes Loaded"/>
  <Counter name="java.cls.unloadedClasses" goName="UnloadedClasses" units="events" label="Classes Unloaded"/>
  <Counter name="java.cls.sharedLoadedClasses" goName="SharedLoadedClasses" units="events" label="Shared Classes Loaded"/>
  <Counter name="java.cls.sharedUnloadedClasses" goName="SharedUnloadedClasses" units="events" label="Shared Classes Unloaded"/>
  <Counter name="sun.cls.loadedBytes" goName="LoadedBytes" units="bytes" label="Size of the Classes Loaded"/>
  <Counter name="sun.cls.unloadedBytes" goName="UnloadedBytes" units="bytes" label="Size of the Classes Unloaded"/>
  <Counter name="sun.cls.sharedLoadedBytes" goName="SharedLoadedBytes" units="bytes" label="Size of the Shared Classes Loaded"/>
  <Counter name="sun.cls.sharedUnloadedBytes" goName="SharedUnloadedBytes" units="bytes" label="Size of the Shared Classes Unloaded"/>
  <Counter name="sun.cls.time" goName="ClassTime" units="ticks" label="Time Spent on Classes"/>

  <Type name="KickoffReason" description="Why marking starts.">
    <Value name="Threshold" label="Kickoff threshold reached"/>
    <Value name="Percolate" label="Next scavenge will percolate"/>
    <Value name="LanguageDefined" description="The language gives the reason."/>
  </Type>

  <Type name="LanguageKickoffReason" description="Why the language asks for marking.">
    <Value name="UnloadClasses" label="Unloading of classes requested"/>
  </Type>

  <Type name="GCThresholdUpdater" description="What moved the metaspace limit.">
    <Value name="Collection" label="Resized after a collection"/>
    <Value name="Allocation" label="Raised for an allocation"/>
  </Type>

  <Type name="MetadataType" description="An area of the metaspace.">
    <Value name="Class"/>
    <Value name="Other"/>
  </Type>

  <Type name="MetaspaceObjectType" description="What a piece of metadata is for.">
    <Value name="Class"/>
    <Value name="ConstantPool" label="Constant pool"/>
    <Value name="Method"/>
  </Type>

  <Type name="ShenandoahHeapRegionState" label="Region State" description="The collector names these at run time.">
    <Field name="state" type="string" label="State"/>
  </Type>

  <Relation name="GcId" description="The number of a collection."/>
</Metadata>
