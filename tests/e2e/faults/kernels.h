/* `advance` can be proven safe at its launch. `gather` cannot, so its twin runs. */
static const char* source =
    "kernel void advance(global uint *data, uint by) { data[get_global_id(0)] += by * get_global_id(0); }\n"
    "kernel void gather(global const uint *in, global const uint *at, global uint *out) {\n"
    "  out[get_global_id(0)] = in[at[get_global_id(0)]];\n"
    "}\n";
