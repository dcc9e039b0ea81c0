// The KWin effect. Only effects can see mouse buttons and every pop-up, and only scripts can reach D-Bus, so this
// hands the effects' interface to `kwin.qml`, through a window that the script shows for that moment.

function introduce(window) {
    // In KWin 5, `internalWindow` stays unreadable for good if it is read before any script has shown a window.
    if (window.caption === 'Foretask helper' && window.internalWindow)
        window.internalWindow.effects = effects;
}

effects.windowAdded.connect(introduce);
effects.stackingOrder.forEach(introduce);
