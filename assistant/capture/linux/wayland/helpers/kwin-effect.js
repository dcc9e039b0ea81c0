// The KWin effect. Only effects can see mouse buttons and every pop-up, and only scripts can reach D-Bus, so this
// hands the effects' interface to `kwin.qml`, through a window that the script shows for that moment.

function introduce(window) {
    const own = window.internalWindow;
    if (own && own.objectName === 'foretask-helper')
        own.effects = effects;
}

effects.windowAdded.connect(introduce);
effects.stackingOrder.forEach(introduce);
