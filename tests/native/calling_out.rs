//! Native code that waits for a callee which is interpreted, and what brings it back before that has returned.

use crate::in_both_forms;

#[test]
fn a_coroutine_is_resumed_from_a_hot_loop_and_yields_from_under_one() {
    let source = "def coroutine = use('coroutine')
        function rarely(n) { return n % 700 == 0 ? coroutine.yield(n) : 1 }
        def long = coroutine.make(() => { var sum = 0; for (var i = 1; i < 5000; i++) sum += call(rarely, null, i); return sum })
        def short = coroutine.make(() => { for (var i = 0; i < 3000; i++) coroutine.yield([i]); disrupt 'spent' })
        var total = 0
        try { while (true) total += short.resume()[0] + (long.done() ? 0 : long.resume(2)) } disruption (e) { print(e, total) }";
    for variables in [&[][..], &[("SANDPIT_GC_STRESS", "1")]] {
        in_both_forms(source, variables).exits(0).prints("spent 4523106\n");
    }
}

#[test]
fn a_callee_may_grow_the_stack_or_fail_under_native_code() {
    let source = "function down(n) { return n == 0 ? 0 : 1 + down(n - 1) }
        def ways = [n => n, n => apply(down, [20000]), n => n.x.y + 1]
        var total = 0
        for (var i = 0; i < 3000; i++) total += apply(ways[i == 2000 ? 1 : i == 2999 ? 2 : 0], [i]) + (i == 2998 ? print(total) ?? 0 : 0)";
    in_both_forms(source, &[]).exits(1).prints("4510503\n").says(&["at main.ce:2", "at the top level of main.ce:4"]);
}

#[test]
fn numbers_in_a_blob_are_read_and_written_as_the_built_ins_do() {
    let source = "def bytes = use('blob').make(64)
        var total = 0, missing = 0
        for (var i = 0; i < 3000; i++) {
          bytes.write_u32(i % 50, i * 2654435761); bytes.write_i8(3, i + 0.5); bytes.write_u32(60, 0xfffd0000)
          total += bytes.read_i16(i % 60) + bytes.read_u32(i % 7) % 1000 + (is_number(bytes.read_f64(56)) ? 1 : 0)
          if (i > 2900 && bytes.read_u16(i - 2900) == null) missing++
        }
        print(total != 0, missing, bytes.read_f64(56))";
    in_both_forms(source, &[]).exits(0).prints("true 37 nan\n");
}
