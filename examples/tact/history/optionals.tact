struct Link { next: Int?; owner: Address?; }
fun pick(a: Link?, b: Link?): Link? { return a == null ? b : a; }
contract Maybe {
    link: Link? = null;
    get fun next(n: Int?): Int {
        let found: Link? = pick(self.link, Link{ next: n, owner: null });
        return found!!.next != null ? found!!.next!! : 0;
    }
}
