struct Size { w: Int as uint8 = 1; h: Int? = null; }
struct Box { size: Size = Size{}; label: String = "box"; open: Bool = true; }
contract Shelf {
    box: Box = Box{ size: Size{ w: 2 } };
    get fun width(): Int { return self.box.size.w + Box{}.size.w; }
}
