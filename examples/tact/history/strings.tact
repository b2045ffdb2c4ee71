const GREETING: String = "tab\t\x41\u00e9\u{1F600}\\";
const TAG: Int = ascii("fz") + crc32("tag") + ton("0.5");
contract Words {
    get fun text(): String {
        let out = beginString();
        out.append(GREETING);
        return out.concat(TAG.toString()).toString();
    }
    get fun digest(): Int { return sha256("abc") ^ rawSlice("4a_").bits(); }
}
