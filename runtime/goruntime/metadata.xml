<Metadata namespace="go" description="What the Go runtime does in the recorded process.">
  <Event name="GarbageCollection" category="Go, Memory" label="Garbage Collection"
         description="A cycle of the collector has ended. The duration is the sum of the cycle's pauses, drawn as one that ends with the last.">
    <Field name="gcId" type="ulong" relation="GcId" label="Cycle"/>
    <Field name="liveHeap" type="ulong" contentType="bytes" optional="true" label="Live Heap"
           description="What the cycle found in use. Absent if another cycle had ended before this one was noticed."/>
  </Event>

  <Event name="Heap" category="Go, Memory" label="Heap" period="1 s">
    <Field name="gcId" type="ulong" relation="GcId" label="Last Cycle"/>
    <Field name="used" type="ulong" contentType="bytes" label="In Objects" description="Live objects, and dead ones that have not been swept."/>
    <Field name="goal" type="ulong" contentType="bytes" label="Goal" description="The size at which the next cycle should end."/>
    <Field name="allocated" type="ulong" contentType="bytes" label="Allocated Since the Process Began"/>
    <Field name="mapped" type="ulong" contentType="bytes" label="Mapped" description="All the runtime's memory, without what it has given back. GOMEMLIMIT applies to this."/>
  </Event>

  <Event name="Goroutines" category="Go, Scheduler" label="Goroutines" period="1 s">
    <Field name="count" type="ulong" label="Goroutines" description="As runtime.NumGoroutine counts: with the few of the recorder, and without the runtime's own."/>
    <Field name="runnable" type="ulong" label="Waiting for a Processor" description="Approximate. It includes the runtime's own, such as the collector's workers."/>
    <Field name="maxProcs" type="uint" label="GOMAXPROCS"/>
  </Event>

  <Event name="SchedulerLatency" category="Go, Scheduler" label="Scheduler Latency" period="1 s"
         description="How long runnable goroutines waited to run. The runtime measures a sample of them, and each figure is the upper edge of one of its buckets.">
    <Field name="interval" type="Tickspan" label="Interval" description="The time that the figures cover: since the event before, or the start of the recording."/>
    <Field name="samples" type="ulong" label="Samples"/>
    <Field name="p50" type="Tickspan" label="Median"/>
    <Field name="p99" type="Tickspan" label="99th Percentile"/>
    <Field name="max" type="Tickspan" label="Longest"/>
  </Event>

  <Event name="CPU" category="Go, Scheduler" label="CPU Use" period="1 s">
    <Field name="interval" type="Tickspan" label="Interval" description="The time that the loads cover: since the event before, or the start of the recording."/>
    <Field name="user" type="float" contentType="percentage" label="User Load" description="100% is one core."/>
    <Field name="system" type="float" contentType="percentage" label="System Load" description="100% is one core."/>
    <Field name="total" type="Tickspan" label="CPU Time Since the Process Began"/>
  </Event>

  <Event name="CPUThrottling" category="Go, Scheduler" label="CPU Throttling" period="1 s" final="true"
         description="Linux has stopped the process's cgroup for using up its CPU limit. There is no event for an interval without that.">
    <Field name="interval" type="Tickspan" label="Interval" description="The time that the figures cover, which ends with the event."/>
    <Field name="limit" type="float" contentType="percentage" label="CPU Limit" description="100% is one core."/>
    <Field name="periods" type="ulong" label="Periods" description="Those in which the cgroup ran."/>
    <Field name="throttledPeriods" type="ulong" label="Throttled Periods"/>
    <Field name="throttled" type="Tickspan" label="Time Throttled" description="Summed over all processors."/>
  </Event>

  <Event name="MemoryPressure" category="Go, Memory" label="Memory Pressure" period="1 s" final="true"
         description="The memory limit has made the collector run early, or the collector has used so much CPU that its limiter stepped in. There is no event for an interval without either.">
    <Field name="interval" type="Tickspan" label="Interval" description="The time that the figures cover, which ends with the event."/>
    <Field name="limit" type="ulong" contentType="bytes" optional="true" label="GOMEMLIMIT"/>
    <Field name="liveHeap" type="ulong" contentType="bytes" label="Live Heap"/>
    <Field name="cycles" type="ulong" label="Cycles of the Collector"/>
    <Field name="limiter" type="boolean" label="Limiter Stepped In"/>
  </Event>

  <Event name="GoroutineLeak" category="Go, Scheduler" label="Goroutine Leak" period="1 m" final="true" enabled="false"
         description="Goroutines wait for a channel or a lock that no other can reach. Looking for them takes a cycle of the collector, and stops the world for about 8 µs for each goroutine.">
    <Field name="count" type="ulong" label="Goroutines with This Stack"/>
    <Field name="goroutines" type="string" label="Their Ids" description="The first thousand, with commas."/>
    <Field name="traceback" type="string" label="Traceback" description="Without arguments and labels."/>
  </Event>

  <Event name="Build" category="Go" label="Build" period="beginChunk" description="What the program was built from. Flags, arguments and the environment are left out.">
    <Field name="goVersion" type="string" label="Go"/>
    <Field name="platform" type="string" label="Platform"/>
    <Field name="path" type="string" label="Main Package"/>
    <Field name="version" type="string" label="Version"/>
    <Field name="revision" type="string" label="Commit"/>
    <Field name="modified" type="boolean" label="Uncommitted Changes"/>
  </Event>

  <Relation name="GcId" description="The number of a cycle of the collector, counting from 1."/>
</Metadata>
