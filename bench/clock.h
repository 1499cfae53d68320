// The host's time, in seconds.
#pragma once

double host_clock(void);
void sleep_for(double seconds);
