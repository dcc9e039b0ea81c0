// The GNOME Shell extension. `installation.py` puts the imports of the running version and `reporter.js` before it.
//
// It serves a socket in the person's own runtime folder, and watches nothing while no Foretask process is connected.

const SOCKET = GLib.build_filenamev([GLib.get_user_runtime_dir(), 'foretask-helper']);
const REST_MS = 40;
const MOST_UNSENT = 1000;
const MOST_EMPTY_WAKINGS = 200;
const FROM_INPUT_METHOD = 1 << 1;
const WINDOW_SIGNALS = ['position-changed', 'size-changed', 'notify::title', 'notify::wm-class', 'unmanaged'];
const {EventType, ModifierType} = Clutter;
const {WindowType} = Meta;
const POPUPS = [WindowType.DROPDOWN_MENU, WindowType.POPUP_MENU, WindowType.COMBO, WindowType.OVERRIDE_OTHER];
const IGNORED = [WindowType.TOOLTIP, WindowType.DND, WindowType.DESKTOP];

const box = rect => [rect.x, rect.y, rect.width, rect.height];

function programOf(window) {
    if (!window)
        return null;
    let main = window;
    while (main.get_transient_for()?.get_pid() === window.get_pid())
        main = main.get_transient_for();
    return `${window.get_pid()} ${POPUPS.includes(main.window_type) ? 'popup' : 'main'} ${main.get_wm_class() ?? ''}`;
}

function describeWindow(window) {
    return {
        id: window.get_id(),
        program: programOf(window),
        parent: window.get_transient_for()?.get_id(),
        title: window.get_title() ?? '',
        frame: box(window.get_frame_rect()),
        buffer: box(window.decorated ? window.frame_rect_to_client_rect(window.get_frame_rect()) : window.get_buffer_rect()),
        is_popup: POPUPS.includes(window.window_type),
        is_modal: window.window_type === WindowType.MODAL_DIALOG,
    };
}

// None while the Shell itself takes the keys: in the overview, a password prompt or the lock screen.
function focusedWindow() {
    const actor = global.stage.get_key_focus();
    return Main.modalCount > 0 || (actor && actor !== global.stage) ? null : global.display.focus_window;
}

function windowHitBy(event) {
    let actor = Main.modalCount > 0 ? null : global.stage.get_event_actor(event);
    while (actor && !(actor instanceof Meta.WindowActor))
        actor = actor.get_parent();
    return actor?.meta_window;
}

// A key that types something is told without saying which it was. Null for a modifier.
function describeKey(event) {
    const symbol = event.get_key_symbol(), state = event.get_state();
    if ((symbol >= Clutter.KEY_Shift_L && symbol <= Clutter.KEY_Hyper_R) || symbol === Clutter.KEY_ISO_Level3_Shift)
        return null;
    const character = Clutter.keysym_to_unicode(symbol);
    const isNamed = (symbol >> 8 === 0xff || symbol === Clutter.KEY_ISO_Left_Tab) && (character < 32 || character === 127);
    if (isNamed)
        return ['key', symbol, state];
    const isCommand = state & (ModifierType.CONTROL_MASK | ModifierType.MOD1_MASK | ModifierType.MOD4_MASK);
    const isThirdLevel = state & (ModifierType.MOD5_MASK | ModifierType.MOD3_MASK);
    return isCommand && !isThirdLevel ? ['shortcut', character, event.get_key_code(), state] : ['typing'];
}

// One Foretask process. Nothing here waits for it, so it cannot freeze the desktop.
class Client {
    constructor(connection, onChoice, onClosed) {
        this.reporter = makeReporter(text => this._send(text));
        this._connection = connection;
        this._lines = new Gio.DataInputStream({base_stream: connection.input_stream});
        this._cancellable = new Gio.Cancellable();
        this._unsent = [];
        this._onChoice = onChoice;
        this._onClosed = onClosed;
        this._read();
    }

    close() {
        if (this._cancellable.is_cancelled())
            return;
        this._cancellable.cancel();
        this._connection.socket.close();
        this._onClosed(this);
    }

    _read() {
        this._lines.read_line_async(GLib.PRIORITY_DEFAULT, this._cancellable, (lines, result) => {
            try {
                this.reporter.choose(JSON.parse(lines.read_line_finish_utf8(result)[0] ?? ''));
            } catch {
                this.close();
                return;
            }
            this._onChoice();
            this._read();
        });
    }

    _send(text) {
        const count = this._unsent.push(new GLib.Bytes(new TextEncoder().encode(`${text}\n`)));
        if (count > MOST_UNSENT)
            this.close();
        else if (count === 1)
            this._write();
    }

    _write() {
        const [bytes] = this._unsent;
        this._connection.output_stream.write_bytes_async(bytes, GLib.PRIORITY_DEFAULT, this._cancellable, (stream, result) => {
            try {
                const written = stream.write_bytes_finish(result);
                if (written < bytes.get_size())
                    this._unsent[0] = new GLib.Bytes(bytes.toArray().slice(written));
                else
                    this._unsent.shift();
            } catch {
                this.close();
                return;
            }
            if (this._unsent.length)
                this._write();
        });
    }
}

// Follows windows and input for as long as there are clients.
class Watcher {
    constructor(clients, onDeaf) {
        this._clients = clients;
        this._onDeaf = onDeaf;
        this._emptyWakings = 0;
        this._followed = new Set();
        this._idleMonitor = global.backend.get_core_idle_monitor();
        this._onWaking = this._onWaking.bind(this);
        this._watch = this._idleMonitor.add_user_active_watch(this._onWaking);
        this._follow(global.display, ['restacked', 'notify::focus-window', 'window-created']);
        this._follow(global.window_manager, ['map', 'minimize', 'unminimize', 'switch-workspace']);
        this._follow(global.stage, ['notify::key-focus']);
        this._follow(Main.overview, ['showing', 'hidden']);
    }

    stop() {
        this._idleMonitor.remove_watch(this._watch);
        this._followed.forEach(object => object.disconnectObject(this));
        [this._describing, this._moving].filter(Boolean).forEach(source => GLib.source_remove(source));
    }

    describeSoon() {
        this._describing ||= GLib.idle_add(GLib.PRIORITY_DEFAULT, () => {
            this._describing = 0;
            this._describe();
            return GLib.SOURCE_REMOVE;
        });
    }

    _follow(object, signals) {
        if (!this._followed.has(object))
            object.connectObject(...signals.flatMap(signal => [signal, () => this.describeSoon()]), this);
        this._followed.add(object);
    }

    _describe() {
        const all = global.get_window_actors().filter(actor => !actor.is_destroyed()).map(actor => actor.meta_window);
        const windows = all.filter(window => !IGNORED.includes(window.window_type)).reverse();
        for (const gone of [...this._followed].filter(each => each instanceof Meta.Window && !windows.includes(each))) {
            gone.disconnectObject(this);
            this._followed.delete(gone);
        }
        windows.forEach(window => this._follow(window, WINDOW_SIGNALS));
        const showing = windows.filter(window => !window.is_hidden()).map(describeWindow);
        const facts = [windows.map(programOf), showing, focusedWindow()?.get_id() ?? null, global.stage.width];
        this._clients.forEach(client => client.reporter.describe(...facts));
    }

    // Stage signals and event filters see nothing that goes to an application. The idle monitor is woken by every
    // event, while that is still Clutter's current one. Should a version of Mutter stop doing so, the helper gives up.
    _onWaking() {
        this._watch = this._idleMonitor.add_user_active_watch(this._onWaking);
        const event = Clutter.get_current_event();
        if (event) {
            this._emptyWakings = -Infinity;
            this._hear(event);
        } else if (++this._emptyWakings > MOST_EMPTY_WAKINGS) {
            this._onDeaf();
        }
    }

    _hear(event) {
        const type = event.type();
        if (type === EventType.MOTION) {
            this._hasMoved = Boolean(this._moving);
            this._moving ||= GLib.timeout_add(GLib.PRIORITY_DEFAULT, REST_MS, () => this._tellIfResting());
        } else if (type === EventType.KEY_PRESS) {
            const key = event.get_flags() & FROM_INPUT_METHOD ? null : describeKey(event);
            if (key)
                this._tell(focusedWindow(), ...key);
        } else if (type === EventType.BUTTON_PRESS || type === EventType.TOUCH_BEGIN) {
            const button = type === EventType.BUTTON_PRESS ? event.get_button() : Clutter.BUTTON_PRIMARY;
            this._tell(windowHitBy(event), 'press', ...event.get_coords(), button, event.get_state());
        } else if (type === EventType.BUTTON_RELEASE || type === EventType.TOUCH_END) {
            this._tell(null, 'release', ...event.get_coords());
        } else if (type === EventType.SCROLL) {
            this._tell(windowHitBy(event), 'scroll', ...event.get_coords());
        }
    }

    // Foretask looks only at what the pointer rests on, and telling of every move would cost the Shell dear.
    _tellIfResting() {
        if (this._hasMoved) {
            this._hasMoved = false;
            return GLib.SOURCE_CONTINUE;
        }
        const [x, y] = global.get_pointer();
        this._moving = 0;
        this._clients.forEach(client => Main.modalCount > 0 || client.reporter.move(x, y));
        return GLib.SOURCE_REMOVE;
    }

    _tell(window, ...message) {
        const program = programOf(window);
        this._clients.forEach(client => client.reporter.input(program, ...message));
    }
}

class Helper {
    enable() {
        this._clients = new Set();
        this._service = new Gio.SocketService();
        GLib.unlink(SOCKET);
        this._service.add_address(Gio.UnixSocketAddress.new(SOCKET), Gio.SocketType.STREAM, Gio.SocketProtocol.DEFAULT, null);
        this._service.connect('incoming', (_service, connection) => {
            this._watcher ??= new Watcher(this._clients, () => this.disable());
            this._clients.add(new Client(connection, () => this._watcher.describeSoon(), client => this._forget(client)));
            return true;
        });
    }

    disable() {
        this._clients.forEach(client => client.close());
        this._service.stop();
        this._service.close();
        GLib.unlink(SOCKET);
    }

    _forget(client) {
        this._clients.delete(client);
        if (!this._clients.size) {
            this._watcher.stop();
            this._watcher = null;
        }
    }
}
