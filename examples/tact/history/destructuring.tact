struct Inner { flag: Bool; }
struct Outer { id: Int; inner: Inner; note: String?; }
fun make(id: Int): Outer { return Outer{ id, inner: Inner{ flag: id > 0 }, note: null }; }
contract Unpack {
    get fun flag(): Bool {
        let Outer{ id: _, inner, .. } = make(3);
        let Inner{ flag: result } = inner;
        return result;
    }
}
