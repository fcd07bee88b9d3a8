/* For ci/player. A panic aborts, and a stripped program has no names for a backtrace, so nothing reads these tables. */
SECTIONS { /DISCARD/ : { *(.eh_frame .gcc_except_table*) } } INSERT AFTER .text;
