// What both helpers may tell one Foretask process. `messages.py` describes the messages.
//
// Foretask learns which programs have windows, and answers with those that the person chose. Of any other window it
// learns only the outline, which tells it what is covered, and it hears no input that goes there.
function makeReporter(send) {
    const latest = {};
    let chosen = new Set();
    let showing = [];
    let isButtonDown = false;

    function sendIfNew(...message) {
        const text = JSON.stringify(message);
        if (latest[message[0]] !== text)
            send(latest[message[0]] = text);
    }

    function programAt(x, y) {
        const hit = showing.find(({frame: [left, top, width, height]}) =>
            x >= left && x < left + width && y >= top && y < top + height);
        return hit ? hit.program : null;
    }

    return {
        programAt,
        choose(programs) {
            chosen = new Set(programs);
        },
        describe(programs, windows, active, width) {
            showing = windows;
            sendIfNew('programs', Array.from(new Set(programs)).sort());
            const told = windows.map(each => chosen.has(each.program) ? each : {id: each.id, frame: each.frame});
            sendIfNew('windows', told, active, width);
        },
        move(x, y) {
            if (chosen.has(programAt(x, y)))
                sendIfNew('move', x, y);
        },
        // `program` is the one that the input goes to. A drag that began in a chosen one may end anywhere.
        input(program, kind, ...details) {
            const isTold = kind === 'release' ? isButtonDown : chosen.has(program);
            if (kind === 'press' || kind === 'release')
                isButtonDown = isTold && kind === 'press';
            if (isTold)
                send(JSON.stringify([kind].concat(details)));
        },
    };
}
