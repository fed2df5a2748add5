/* The benchmark's one kernel that is built for Hopper alone. */
#pragma once

bool has_wgmma();
void launch_pipeline(int site); /* 0 for none, 1 for the built-in printf, 2 for cuout, 3 for plain stores */
