#!/usr/bin/env bash
# The HTML report, used in headless Chromium.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

command -v chromium >/dev/null || skip "chromium is not installed"
command -v python3 >/dev/null || skip "python3 is not installed"

SAVED=$REPOSITORY/tests/fixtures/results/version-1.json

# browse PAGE < STEPS: see browser.py. The steps may use the functions defined here.
browse() {
    cat - /dev/fd/3 3<&0 <<'EOF' >steps
do window.all = (selector) => [...document.querySelectorAll(selector)]
do window.text = (selector) => all(selector).map((node) => node.textContent).join()
do window.hit = (label) => all("button").find((node) => node.textContent === label).click()
do window.type = (selector, value) => Object.assign(all(selector)[0], {value}).dispatchEvent(new Event("input"))
do window.row = (index) => shownFlame.rows[index].map(({frame}) => shownFlame.nameOf(frame)).join()
do window.at = (index) => { const box = shownFlame.canvas.getBoundingClientRect(); return {x: box.x + 20, y: box.y + (index + 0.5) * ROW_HEIGHT} }
EOF
    expect 0 timeout 120 python3 "$REPOSITORY/tests/support/browser.py" "$1" <steps
}

test_a_finding_leads_to_its_path_and_source() {
    mkdir src workloads
    seq -f 'tree line %g' 200 >src/rbtree.c
    seq -f 'alloc line %g' 200 >src/alloc.c
    expect 1 hotgate report "$SAVED" --report r.html
    browse r.html <<'EOF'
check text("header .badge") === "FAIL" && all("#fallback").length === 0
check all(".runs .strip")[0].querySelectorAll(".dot").length === 48
do hit("Reset")
check shownFlame.path.size === 0
do all(".finding")[0].click()
check [...shownFlame.path].map((frame) => shownFlame.nameOf(frame)).join() === "rb_next,setup_cluster_no_bitmap,main,all"
check text(".source .here") === "120 ms141alloc line 141,120 ms88tree line 88"
click at(2)
check shownFlame.nameOf(shownFlame.focus) === "setup_cluster_no_bitmap"
check text(".tooltip").includes("2 ms → 120 ms")
do hit("Callers up")
check row(1) === "rb_next,main" && row(2) === "setup_cluster_no_bitmap"
do type(".flame input", "RB_")
check text(".found") === "76% matched"
check text(".symbols td:first-child") === "rb_next,main" && text(".symbols tbody").includes("+5400% to +7300%")
do hit("Symbol")
check text(".symbols td:first-child") === "main,rb_next"
EOF
}

test_wall_time_is_drawn_as_it_is_judged() {
    jq '.workloads[0].measurements[].running.batches |=
        (.wall_ns = [.runs[] | 9e8] | .queued_ns = [.runs[] | 6e8])' "$SAVED" >queued.json
    expect 1 hotgate report queued.json --report r.html
    browse r.html <<'EOF'
check all(".strip").find((strip) => strip.textContent.startsWith("Wall")).textContent.includes("new300 ms")
EOF
}

test_hostile_text_stays_text_and_vanished_frames_show() {
    local name='</script><img/src=x/onerror=alert(1)><!--{{script}}'
    printf 'main;vanished 300000\nmain;same 70000\n' >base.folded
    printf 'main;%s 900000\nmain;same 70000\n' "$name" >new.folded
    expect 1 hotgate diff base.folded new.folded --report diff.json
    jq --arg name "$name" '.notes = [$name] | .workloads[0] += {$name, message: "\($name)\n\($name)"}' \
        diff.json >hostile.json
    expect 1 hotgate report hostile.json --report r.html
    browse r.html <<EOF
check all("img").length === 0 && text("h1") === "$name" && text(".output") === "$name"
check row(2) === "$name,vanished,same"
click at(2)
check text(".tooltip code") === "$name" && all("img").length === 0
do hit("Reset"); hit("New")
check row(2) === "$name,same"
EOF
}

test_every_kind_of_workload_opens() {
    jq '.workloads[0] as $failed | ($failed + {findings: [], comparison: null}) as $bare |
        .workloads = [
            ($failed | .name = "waits" | .findings[0].metric = "wait" |
                .measurements[] |= (.waiting = .running)),
            ($bare + {name: "broken", verdict: "error", message: "exit 7\nlast words", measurements: {}}),
            ($bare + {name: "first", verdict: "pass", action: "stored"} | .measurements.base = null)]' \
        "$SAVED" >kinds.json
    expect 1 hotgate report kinds.json --report r.html
    browse r.html <<'EOF'
check text("main header [aria-pressed=true]") === "Waiting" && shownFlame.ends.size === 1
do hit("Running")
check shownFlame.ends.size === 0 && row(1) === "main"
do hit("ERROR broken")
check text(".output") === "last words" && all("canvas").length === 0
do hit("STORED first")
check !shownFlame.view.compared && row(3) === "rb_next"
EOF
}

test_a_large_profile_makes_few_elements() {
    seq 20000 | awk '{ print "main;group" $1 % 50 ";leaf" $1, $1 }' >large.folded
    hotgate show large.folded --format html >flame.html
    browse flame.html <<'EOF'
check shownFlame.rows[2].length === 50 && all("*").length < 1000
check row(3).startsWith("(400 narrow frames),")
check text(".count") === "25 of 20000"
do type(".symbols input", "leaf19999")
check text(".symbols td:first-child") === "leaf19999"
do all(".symbols tbody tr")[0].click()
check shownFlame.rows.flat().some(({frame, width}) => shownFlame.nameOf(frame) === "leaf19999" && width > 50)
EOF
}

run_tests
