R"cl(
// Does nothing. Its launch gives the application's commands before it a place in Perch's record of
// the queue, so that transfers on other queues wait for them as they do for Perch's own kernels.
kernel void fence(void) {}
)cl"
