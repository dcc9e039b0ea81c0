// The KWin script, for 5.27 and 6. Each Foretask process loads a copy while it records, with its own unique name on the
// session bus filled in. The copy calls that name alone, and unloads itself when the process has gone.
import QtQuick 2.15
import QtQuick.Window 2.15
import org.kde.kwin 3.0
import "reporter.js" as Reporter

Item {
    id: helper

    readonly property string foretask: "@BUS_NAME@"
    readonly property var reporter: Reporter.makeReporter(text => {
        report.arguments = [text];
        report.call();
    })
    readonly property QtObject effects: introduction.effects
    readonly property bool isKwin5: !Workspace.windowAdded
    property var connections: []

    function box(rect) {
        return [rect.x, rect.y, rect.width, rect.height];
    }

    function isPopup(window) {
        return window.popupWindow || !window.managed;
    }

    function programOf(window) {
        let main = window;
        while (main.transientFor && main.transientFor.pid === window.pid)
            main = main.transientFor;
        return `${window.pid} ${isPopup(main) ? "popup" : "main"} ${main.resourceClass}`;
    }

    function idOf(window) {
        return window ? String(window.internalId) : null;
    }

    function describeWindow(window) {
        return {
            id: idOf(window),
            program: programOf(window),
            parent: idOf(window.transientFor),
            title: window.caption,
            frame: box(window.frameGeometry),
            buffer: box(window.bufferGeometry),
            is_popup: isPopup(window),
            is_modal: window.modal,
        };
    }

    // KWin 5 shows scripts no X11 pop-ups, and does not tell effects whose they are: only their class does.
    function stackInKwin5() {
        const clients = Array.from(Workspace.clients).sort((one, other) => one.stackingOrder - other.stackingOrder);
        const popups = Array.from(effects.stackingOrder).filter(each => !each.managed && !each.deleted && !each.tooltip);
        return clients.concat(popups.map(each => {
            const isOwner = one => one && each.windowClass.endsWith(` ${one.resourceClass}`);
            const owner = [Workspace.activeClient].concat(clients).find(isOwner);
            const resourceClass = owner ? owner.resourceClass : each.windowClass.split(" ").pop();
            return {internalId: each, pid: owner ? owner.pid : 0, resourceClass, caption: "", frameGeometry: each.geometry,
                bufferGeometry: each.geometry, onAllDesktops: true, activities: []};
        }));
    }

    function isShowing(window) {
        const isOnDesktop = window.onAllDesktops || (isKwin5 ? window.desktop === Workspace.currentDesktop
            : window.desktops.includes(Workspace.currentDesktop));
        const isInActivity = !window.activities.length || window.activities.includes(Workspace.currentActivity);
        return isOnDesktop && isInActivity && !window.minimized && !window.hidden;
    }

    function describe() {
        const isReal = each => !(each.deleted || each.internal || each.tooltip || each.dndIcon || each.desktopWindow);
        const windows = (isKwin5 ? stackInKwin5() : Array.from(Workspace.stackingOrder)).filter(isReal).reverse();
        // An overview or the lock screen takes all input.
        const isCovered = effects.hasActiveFullScreenEffect || Array.from(effects.stackingOrder).some(each => each.lockScreen);
        const showing = isCovered ? [] : windows.filter(isShowing).map(describeWindow);
        const active = idOf(isKwin5 ? Workspace.activeClient : Workspace.activeWindow);
        reporter.describe(windows.map(programOf), showing, active, Workspace.virtualScreenSize.width);
    }

    function describeSoon() {
        Qt.callLater(describe);
    }

    function hearMouse(place, before, buttons, buttonsBefore, modifiers) {
        if (buttons === buttonsBefore) {
            moving.start();
            return;
        }
        describe();
        const button = [Qt.LeftButton, Qt.MiddleButton, Qt.RightButton].indexOf(buttons & ~buttonsBefore) + 1;
        // The bits of X11's modifier state, which Clutter uses too.
        const state = (modifiers & Qt.ShiftModifier ? 1 : 0) | (modifiers & Qt.ControlModifier ? 4 : 0) |
            (modifiers & Qt.AltModifier ? 8 : 0) | (modifiers & Qt.MetaModifier ? 64 : 0);
        if (buttons & ~buttonsBefore)
            reporter.input(reporter.programAt(place.x, place.y), "press", place.x, place.y, button, state);
        else
            reporter.input(null, "release", place.x, place.y);
    }

    function follow(object, names, handler) {
        for (const name of names.filter(each => object[each])) {
            object[name].connect(handler);
            connections.push([object, name, handler]);
        }
    }

    function followWindow(window) {
        connections = connections.filter(([object, name]) => object[name]);
        follow(window, ["frameGeometryChanged", "bufferGeometryChanged", "minimizedChanged", "hiddenChanged", "captionChanged",
            "windowClassChanged", "desktopChanged", "desktopsChanged"], describeSoon);
    }

    // A signal that this version of KWin lacks is passed over.
    onEffectsChanged: {
        if (!effects)
            return;
        Qt.callLater(introduction.hide);
        follow(effects, ["mouseChanged"], hearMouse);
        follow(effects, ["windowAdded", "windowClosed", "windowDeleted", "windowActivated", "windowFrameGeometryChanged",
            "stackingOrderChanged", "desktopChanged", "hasActiveFullScreenEffectChanged"], describeSoon);
        follow(Workspace, ["clientAdded", "windowAdded"], followWindow);
        Array.from(isKwin5 ? Workspace.clients : Workspace.stackingOrder).forEach(followWindow);
        describeSoon();
    }

    Component.onCompleted: choice.call()
    Component.onDestruction: connections.forEach(([object, name, handler]) => object[name] && object[name].disconnect(handler))

    Window {
        id: introduction

        property QtObject effects: null
        readonly property bool outputOnly: true

        title: "Foretask helper"
        flags: Qt.BypassWindowManagerHint | Qt.FramelessWindowHint
        color: "transparent"
        width: 1
        height: 1
        Component.onCompleted: show()
    }

    Timer {
        id: moving

        interval: 25
        onTriggered: helper.reporter.move(helper.effects.cursorPos.x, helper.effects.cursorPos.y)
    }

    DBusCall {
        id: report

        service: helper.foretask
        path: "/org/foretask/Capture"
        dbusInterface: "org.foretask.Capture"
        method: "Report"
    }

    // Foretask answers when its choice of programs changes, and in any case before the call times out.
    DBusCall {
        id: choice

        service: helper.foretask
        path: "/org/foretask/Capture"
        dbusInterface: "org.foretask.Capture"
        method: "AwaitChoice"
        onFinished: answer => {
            helper.reporter.choose(JSON.parse(answer[0]));
            if (helper.effects)
                helper.describe();
            call();
        }
        onFailed: {
            helper.reporter.choose([]);
            unload.call();
        }
    }

    DBusCall {
        id: unload

        service: "org.kde.KWin"
        path: "/Scripting"
        dbusInterface: "org.kde.kwin.Scripting"
        method: "unloadScript"
        arguments: ["foretask" + helper.foretask]
    }
}
