"""The capture process, with the calls that Wine 10's UI Automation client lacks built from those that it has.

Every element, name and place is Qt's. Wine cannot read a pattern, so states, values and grids stay untried.
"""

import ctypes
import itertools
import sys
from types import SimpleNamespace

sys.coinit_flags = 0  # The apartment that the back end chooses.

import comtypes.client  # noqa: E402
from comtypes import hresult, safearray, typeinfo  # noqa: E402

from assistant.capture.events import Rect  # noqa: E402
from assistant.capture.process import child  # noqa: E402
from assistant.capture.windows import win32  # noqa: E402

_RUNTIME_ID, _BOUNDS, _IS_OFFSCREEN = 30000, 30001, 30022
_CHILDREN = 2


def _supported(value):
    return None if isinstance(value, ctypes.POINTER(comtypes.IUnknown)) else value


class Element:
    """Wine has no tree walker, so an element remembers the one that it was found in, and the next one there."""

    def __init__(self, native, parent=None):
        self.native, self.parent = native, parent
        self.next = None

    def GetCachedPropertyValue(self, number):
        return _supported(self.native.GetCachedPropertyValueEx(number, True))

    def GetCurrentPropertyValue(self, number):
        try:
            return _supported(self.native.GetCurrentPropertyValueEx(number, True))
        except comtypes.COMError as error:
            if error.hresult != hresult.E_NOTIMPL:
                raise
            return None

    def BuildUpdatedCache(self, request):
        return Element(self.native.BuildUpdatedCache(request), self.parent)

    def FindAllBuildCache(self, scope, condition, request):
        found = self.native.FindAllBuildCache(scope, condition, request)
        elements = [Element(found.GetElement(index), self) for index in range(found.Length if found else 0)]
        for element, later in itertools.pairwise(elements):
            element.next = later
        return SimpleNamespace(Length=len(elements), GetElement=elements.__getitem__)


class Client:
    def __init__(self, native):
        self._native, self._api = native, win32.load()
        self.CreateCacheRequest, self.RawViewCondition = native.CreateCacheRequest, native.RawViewCondition
        self.RawViewWalker = SimpleNamespace(
            GetParentElementBuildCache=lambda element, request: (
                element.parent and element.parent.BuildUpdatedCache(request)
            ),
            GetFirstChildElementBuildCache=self._first_child,
            GetNextSiblingElementBuildCache=lambda element, request: element.next,
        )
        self._places = native.CreateCacheRequest()
        self._places.TreeFilter = self.RawViewCondition
        for number in (_RUNTIME_ID, _BOUNDS, _IS_OFFSCREEN):
            self._places.AddProperty(number)

    def GetRootElementBuildCache(self, request):
        return Element(self._native.GetRootElement()).BuildUpdatedCache(request)

    def ElementFromHandleBuildCache(self, handle, request):
        return Element(self._native.ElementFromHandle(handle)).BuildUpdatedCache(request)

    def ElementFromPointBuildCache(self, point, request):
        *_, hit = self._under(self._api.GetAncestor(self._api.WindowFromPoint(point), win32.GA_ROOT), point.x, point.y)
        return hit.BuildUpdatedCache(request)

    def GetFocusedElementBuildCache(self, request):
        focus = Element(self._native.GetFocusedElementBuildCache(self._places))
        if not (focus.native and (box := focus.GetCachedPropertyValue(_BOUNDS))):
            return None
        x, y = Rect(*map(round, box)).middle
        for each in self._under(self._api.GetForegroundWindow(), x, y):
            if each.GetCachedPropertyValue(_RUNTIME_ID) == focus.GetCachedPropertyValue(_RUNTIME_ID):
                return each.BuildUpdatedCache(request)
        return None

    def _first_child(self, element, request):
        found = element.FindAllBuildCache(_CHILDREN, self.RawViewCondition, request)
        return found.GetElement(0) if found.Length else None

    def _under(self, handle, x, y):
        """The elements at a point, from the window inwards."""
        hit = self.ElementFromHandleBuildCache(handle, self._places)
        while hit:
            yield hit
            found = hit.FindAllBuildCache(_CHILDREN, self.RawViewCondition, self._places)
            children = map(found.GetElement, reversed(range(found.Length)))
            hit = next((each for each in children if _shows_at(each, x, y)), None)


def _shows_at(element, x, y):
    box = element.GetCachedPropertyValue(_BOUNDS)
    return box and Rect(*map(round, box)).holds(x, y) and not element.GetCachedPropertyValue(_IS_OFFSCREEN)


def _type_library():
    """Wine's is the second in its DLL, and has arrays of interfaces where Windows has arrays of pointers to them."""
    array_of = safearray._make_safearray_type
    safearray._make_safearray_type = lambda item: array_of(
        ctypes.POINTER(item) if hasattr(item, "_iid_") and not hasattr(item, "__com_interface__") else item
    )
    return comtypes.client.GetModule(typeinfo.LoadTypeLibEx(r"C:\windows\system32\UIAutomationCore.dll\2"))


if __name__ == "__main__":
    library, create = _type_library(), comtypes.client.CreateObject
    comtypes.client.GetModule = lambda name: library
    comtypes.client.CreateObject = lambda *arguments, **options: Client(create(*arguments, **options))
    child.main(sys.argv[1:])
