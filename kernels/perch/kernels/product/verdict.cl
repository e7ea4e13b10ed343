R"cl(
// Gives the first of a product's methods its turn.
kernel void open_verdict(global uint* verdict) { *verdict = 0; }
)cl"
