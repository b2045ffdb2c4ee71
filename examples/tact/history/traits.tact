trait Counter {
    count: Int;
    abstract const STEP: Int;
    virtual fun bump(): Int { self.count += self.STEP; return self.count; }
    receive("bump") { self.bump(); }
}
trait Visible { count: Int; get fun total(): Int { return self.count; } }
contract Clock with Counter, Visible {
    override const STEP: Int = 60;
    count: Int = 0;
    override fun bump(): Int { return self.STEP; }
}
