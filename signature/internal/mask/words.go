package mask

// A cue is what a word says of the value after it.
type cue uint8

const (
	cueNone    cue = iota
	cueExit        // surely a code, of any length
	cueCode        // a code, if short
	cueNoCode      // makes the "code" after it an ordinary value
	cueError       // a code, unless it counts something; or the text of an error
	cueReason      // text that says what happened
	cueReply       // a status, if it is a known one and counts nothing
	cueReturn      // the same, or a short code that ends its clause
	cueEnded       // a code after "with"
	cueLink        // passes on the cue of the word before
	cueMethod      // a route, and then a status
	cueRoute       // a route
	cuePath        // a route in a request, or else a file
	cueMonth       // part of a date
	cueWeekday     // part of a date
)

var cues = newLexicon(anyCase, []string{
	cueExit: `exit exited exitcode exitstatus errno errorcode errcode returncode retcode rc sqlstate sqlcode
		hresult ntstatus winerror statuscode signal`,
	cueCode: `code status http`,
	cueNoCode: `zip postal area country promo coupon discount voucher verification verify confirmation security auth
		access otp sms pin invite referral product item tracking booking hash device source`,
	cueError:  `error err exception`,
	cueReason: `reason cause message msg desc description detail`,
	cueReply: `resp responded response replied reply answered said gave got received sent
		upstream backend failed rejected expected unexpected completed result`,
	cueReturn: `returned returns returning`,
	cueEnded:  `terminated died quit aborted crashed`,
	cueLink:   `with is was of a`,
	cueMethod: `get put patch delete head options post`,
	cueRoute:  `route endpoint uri url`,
	cuePath:   `path`,
	cueMonth: `jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july august
		september october november december`,
	cueWeekday: `mon tue wed thu fri sat sun monday tuesday wednesday thursday friday saturday sunday`,
})

func cueOf(word []byte) cue {
	c := cue(cues.find(word))
	if c == cueMethod && !isUpper(word[len(word)-1]) || c == cueMonth && !isUpper(word[0]) {
		return cueNone // get, may
	}
	return c
}

// wideCues are the words for status and code in scripts written without spaces.
var wideCues = [...]string{"状态码", "错误码", "退出码", "返回码", "响应码", "代码", "状态", "狀態碼", "錯誤碼", "コード", "ステータス", "코드"}

// wideReasons are the words after which a quote, in those scripts, says what went wrong.
var wideReasons = [...]string{"失败", "失敗", "原因", "错误", "异常", "エラー", "理由"}

// wideUnits are units of time that ASCII cannot spell, longest first.
var wideUnits = [...]string{"µs", "μs", "毫秒", "微秒", "分钟", "小时", "ミリ秒", "時間", "秒", "分", "초", "분"}

var units = newLexicon(sameCase, []string{
	1: `ns us ms s m h d msec msecs usec sec secs min mins hr hrs millis nanosecond nanoseconds microsecond
		microseconds millisecond milliseconds second seconds minute minutes hour hours day days week weeks
		month months year years MS Sec Secs Seconds Minutes Hours Days Milliseconds SECONDS MINUTES MILLISECONDS`,
	2: `B k K M G kB KB MB GB TB PB kb mb gb Kb Mb Gb Ki Mi Gi KiB MiB GiB TiB byte bytes kilobytes megabytes gigabytes
		Byte Bytes KBytes MBytes GBytes bps kbps Kbps Mbps Gbps`,
})

// unitOf returns the placeholder for a number with this unit, or "".
func unitOf(word []byte) string { return unitPlaceholders[units.find(word)] }

var unitPlaceholders = [...]string{"", Duration, Size}

// terms are the names of technologies that have a digit in them. Those as likely to name a replica, such as db2, are left out.
var terms = newSet(anyCase, withShapes(`utf8 utf16 utf32 utf-8 utf-16 utf8mb4 latin1 iso8601 rfc3339 base32 base58 base64 s3 ec2 route53
	k8s k3s i18n l10n a11y e2e p2p b2b 2fa 3ds auth0 ipv4 ipv6 ip4 ip6 inet6 http2 http3 h2c ssh2 pop3
	socks5 oauth2 saml2 tls1.0 tls1.1 tls1.2 tls1.3 tlsv1 tlsv1.1 tlsv1.2 tlsv1.3 sslv3 x509 pkcs8 pkcs12
	md5 sha1 sha256 sha384 sha512 sha-1 sha-256 crc32 aes128 aes256 ed25519 argon2 hs256 rs256 es256 int8
	int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 i32 i64 u8 u32 u64 x86 x64 amd64 arm64
	win32 ext2 ext3 ext4 lz4 bzip2 mp3 mp4 h264 h265 log4j log4j2 slf4j neo4j sqlite3 psycopg2 boto3
	urllib3 python2 python3 v1alpha1 v1beta1 1xx 2xx 3xx 4xx 5xx p50 p90 p95 p99 v0 v1 v2 v3 v4 v5
	v6 v7 v8 v9`))

// shortWords are the words of two letters that names in code are made of.
var shortWords = newSet(anyCase, `as at by db do id if in io ip is ms my no of ok on or to tx up`)

// isCodePrefix reports whether prefix and so many digits are a vendor's error code.
func isCodePrefix(prefix []byte, digits int) bool {
	switch string(prefix) {
	case "ERR", "ERR-", "ERR_", "ERROR-", "ERROR_", "HTTP", "HTTP_", "HTTP-", "ORA-", "TNS-", "PLS-", "AADSTS", "PGRST":
		return digits >= 2
	case "E", "E-", "E_":
		return digits >= 3 && digits <= maxShortCode
	case "TS", "CS", "MSB", "NU", "LNK", "SQL", "NETSDK":
		return digits == 4
	}
	return false
}

// statusRanges lists the HTTP statuses in use, in order, with those of common proxies and of mail servers.
var statusRanges = [...][2]int{{200, 207}, {301, 308}, {400, 431}, {444, 444}, {450, 452}, {494, 511}, {520, 530}, {550, 554}}

// reasonWords start the phrase that goes with an HTTP status.
var reasonWords = newSet(sameCase, `OK Created Accepted No Moved Found Not Bad Unauthorized Payment Forbidden Method Request Conflict
	Gone Precondition Payload Unsupported Unprocessable Too Internal Service Gateway Client Server from
	error response status`)

// uncountable are words that may follow a status or code, and are nothing that it could count.
var uncountable = newSet(sameCase, `after and at because but during for from in instead on to when while with not bad too internal
	service gateway unauthorized forbidden error response status again twice retrying`)

// states are kept in quotes, where other words are values.
var states = newSet(anyCase, `aborted accepted active approved canceled cancelled closed completed connected declined degraded
	delivered denied disabled disconnected enabled expired failed finished healthy inactive offline online paid paused
	pending queued refunded rejected running shipped started starting stopped stopping succeeded suspended terminated unhealthy`)

// troubles make a quoted phrase after a colon the text of an error.
var troubles = newSet(anyCase, `cannot closed denied error exceeded expired failed forbidden found full invalid locked missing
	refused required reset timed timeout unable unauthorized unavailable unexpected unreachable`)

// zones may follow a time of day as part of it.
var zones = newSet(sameCase, `AM PM am pm UTC GMT BST CET CEST EET EEST MSK IST JST KST AEST AEDT EST EDT CST CDT MST MDT PST PDT`)

// domains end host names more often than names in code.
var domains = newSet(sameCase, `com net org edu gov mil biz io co ai dev cloud local localdomain internal svc lan corp arpa example
	uk de fr nl eu ru cn jp kr hk tw br au ca us mx es se ch it vn`)

// documents end the names of files that programs are given to work on.
var documents = newSet(anyCase, `pdf doc docx xls xlsx ppt pptx odt csv tsv txt md jpg jpeg png gif webp svg heic tiff mp3 mp4 mov
	wav avi mkv zip gz tgz tar rar parquet avro tmp bak`)

// sources end the names of source files.
var sources = newSet(sameCase, `c cc cpp h cs ex exs erl go java js jsx mjs cjs kt lua m mm php pl py rb rs scala sh sql swift ts tsx`)

// packageRoots start the names of Java packages.
var packageRoots = newSet(sameCase, `java javax jdk sun com org io android`)

// errorKeys mark a JSON object as the body of an error, whose text is kept.
var errorKeys = [...]string{`"error`, `"message"`, `"reason"`, `"code"`, `"detail"`, `'error`, `'message'`}
