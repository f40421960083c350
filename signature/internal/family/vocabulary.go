package family

import (
	"strings"
	"sync"
)

// wordsByKind lists the words whose kind cannot be told from their spelling.
// Verb forms in -ed and -ing need no entry.
var wordsByKind = map[kind]string{
	kindState: `
		a after again all already an and any are as at be because been before but by can can't cannot could
		did do does during each for from has have if in into is it may more must never no not of off on only or
		out over should some still than that the then this to too under until up down was were when while will with
		without won't yet
		abort absent accept ack active add alive allow apply attach bad begin bind block broken build built busy
		call cancel check clean cleanup clear close cold commit complete conflict connect copy corrupt crash create
		critical dead deadline deadlock debug decline decode decrypt degrade delete deny deploy detach dirty disable
		disconnect done drain drop duplicate empty enable encode encrypt end enter eof error exception exit expire
		export fail failure fast fatal fault fetch find finish flush forbidden found fraud frozen full get give gone
		good halt hang head healthy held hit high hot hung idle illegal import inactive incomplete incorrect info init
		insert install insufficient internal invalid join keep kill late leak leave left limit list load lock login
		logout lost low malformed match merge migrate mismatch miss mount move new next offline ok old online oom open
		options overflow paid panic parse partial pass patch pause ping poll post publish pull purge push put query
		read ready receive recover refresh refund refuse register reject release reload remove rename render renew
		repair reply reset resolve restart restore resume retry revoke rollback rotate run save scan search seen
		send sent set shut shutdown sign skip sleep slow stale start startup stolen stop stuck submit subscribe
		success successful suspend sync take taken terminate timeout unhealthy unknown unlock unmount unsubscribe
		update upgrade upload download use used valid validate verify violation wait warm warn warning write written
		wrong acquire allocate append compile compress configure convert discard dispatch emit evict execute extract
		generate initialize invoke listen lookup notify prepare print rebalance reclaim reconnect schedule seek select
		serialize spawn stat truncate unlink watch
		began begun broke came caught chosen died fell froze grew kept made met quit ran sold slept spent thrown
		took tried went woke won wrote
		approve assign authorize cancelled capture confirm due follow green offboard overdue readonly red signin signout
		signup succeed swap unavailable unreachable yellow`,
	kindFlag: `true false null nil none undefined yes nan`,
	kindNoun: `
		account address api app auth authentication authorization backend backup balance batch body broker browser
		bucket buffer cache card cart catalog cert certificate channel checkout client cluster column config
		configuration connection consumer container content controller cookie cpu credentials customer data database
		db device directory disk dns document driver email endpoint event field file filesystem folder format frontend
		gateway group grpc handler handshake header health heap host http https id image index input instance
		inventory invoice io item job key leader ledger link listener log manager master me memory message metadata
		method metrics model module name network node notification object order output packet page parser partition
		password path payload payment permission pipe plugin pod policy pool port price primary process producer
		product profile protocol proxy queue quota rate record registry replica report request resource response role
		route rpc rule scheduler schema secondary secret server service session settings shard shipment signature
		smtp snapshot socket source sql ssh ssl stack state status stock storage store stream subscription syntax
		system table target task tcp template thread time tls token topic transaction type udp upstream url user
		value version volume webhook worker
		algorithm amount argument attribute audience capacity character checkpoint checksum cipher command count cursor
		date depth descriptor entry flag frame grant height interface interval issuer journal label latency lease
		length level line manifest mode nonce number offset option parameter peer period prefix priority property quorum
		range scope segment sequence size threshold timer timestamp usage weight width window
		access activity age agent alert alias archive article asset audit avatar badge bio birthday brand campaign category
		claim comment consent contact context coupon credit dashboard details discount draft feature feedback filter
		flow goal history identity inbox invite language layout lifecycle location media member membership metric
		note overview owner package phone photo picture plan preference preview privilege progress purchase rating receipt
		reminder review row score setting setup slot space stats step summary survey tag team theme ticket tier timeline
		timezone title total trial video view wallet wishlist workflow
		bead beef cafe decade deed facade face fade feed
		cassandra clickhouse consul docker dynamodb elasticsearch etcd kafka kubernetes ldap memcached mongo mongodb
		mysql nats nginx oracle postgres postgresql rabbitmq redis sqlite sqs vault zookeeper`,
	kindKnown: `
		adam ahmed alex alfred ali alice amy ana andrew anna ben bob brian carl carlos carol charles charlie chen chris
		dan daniel dave david diana elena emily emma eric erin eve fatima frank fred george hannah heidi helen henry
		ivan jack james jane jason jennifer joe john jose juan judy julia karen kate kevin laura lisa liam lucy
		mallory maria mary michael mike mohamed mohammed nina noah olga olivia omar oscar paul peggy peter priya raj
		robert sam sara sarah sofia steve susan thomas tom trent victor walter wei wendy william yuki zoe
		avery charity clarence clement constance felicity florence irving jeffery lawrence manfred mildred terrence
		aaron aisha amanda amir andre angela anil arjun ashley barbara beth betty brenda bruno carla caroline chloe claire
		dana dennis diego donna edward elizabeth ella ethan eva felix fiona gary gina grace greg hana hans harry hassan hiro
		hugo ian igor irene isaac jacob jamal jenny jessica jim joseph josh julie kai karl ken kim kyle larry lars lena leo
		linda luis lucas luke marco martin matt maya mei mia michelle nancy nick nora oliver pablo patricia patrick pedro
		pierre quinn rachel rahul richard rita rosa ruth ryan sandra scott sean sergei simon sophie sven sybil tina tony
		uma vera yara yusuf zara
		admin administrator anonymous guest nobody root
		east west north south northeast northwest southeast southwest central africa america apac asia emea europe
		amsterdam beijing berlin dublin frankfurt london mumbai ohio oregon paris seoul shanghai singapore
		stockholm sydney tokyo toronto virginia
		aud brl chf cny eur gbp inr jpy usd`,
}

// wordsByCue lists the words that say something of the slot after them.
var wordsByCue = map[cue]string{
	cueStatus: `status code errno exit signal http`,
	cueReply:  `answered got received replied responded response returned upstream with`,
	cueReason: `action cause decision event err error exception healthy kind level message method msg ok op operation
		outcome phase reason result state success type verdict`,
	cueVerb:   `cannot can't couldn't didn't must not should will won't`,
	cuePlace:  `as at from in into of on to via`,
	cueEntity: `for by class client cluster directory domain file folder group host hostname id key name node session store`,
	cueThing: `account branch city company container country currency datacenter language locale org organization pod
		project region repo repository room shop site sku station team tenant warehouse workspace zone`,
	cueStore:  `bucket channel collection flag index namespace queue table topic`,
	cuePerson: `user username nickname owner author customer`,
}

// beforeInfinitive are the words after which "to" leads to a verb, not to a place.
const beforeInfinitive = " failed failure unable able trying tried attempt attempting about going need needs how ready starting waiting "

// outcomes follow the name of an action.
const outcomes = " failed failure error succeeded successful complete completed finished 失败 成功 "

// beforeExitCode are the words after which "with" leads to a code, not to a count.
const beforeExitCode = " exit exited terminated died quit aborted crashed "

// signInStems mark a message in which "for" leads to a user. They lack a first letter, which may be a capital.
var signInStems = []string{"ogin", "ogon", "assword", "uthenticat", "ign-in", "ccess denied"}

// extensions lists how the names of files end, by whether a route may end so too.
var extensions = map[bool]string{
	false: `css dat gif ico jar jpeg jpg js png sql svg ttf webp woff`,
	true:  `conf html ini json toml xml yaml yml`,
}

// commonStatuses are the HTTP statuses that a count is unlikely to hit alone.
const commonStatuses = `200 201 202 204 206 301 302 303 304 307 308 400 401 402 403 404 405 406 408 409 410 412 413 415
	422 429 499 500 501 502 503 504`

// Words of Chinese and Japanese, which are looked for inside a run of text.
var (
	unspacedUsers = [...]struct{ word, surnames string }{
		{"用户", chineseSurnames}, {"用戶", chineseSurnames}, {"客户", chineseSurnames}, {"会员", chineseSurnames},
		{"员工", chineseSurnames}, {"ユーザー", japaneseSurnames}, {"ユーザ", japaneseSurnames},
	}
	unspacedStates = strings.Fields(`成功 失败 失敗 错误 異常 异常 超时 拒 开始 開始 完 停 终止 終 启动 起動 取消 创建 删除 更新 不 未 无 已`)
)

// The first characters of the most common family names, less those that often start another word after "user".
const (
	chineseSurnames  = "王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林罗羅郑鄭梁谢謝宋唐韩韓冯馮邓鄧曹彭曾肖田董袁潘蒋蔡杜叶葉苏蘇魏吕丁沈姚卢姜崔钟谭陆汪范廖贾夏韦邹孟熊秦邱江尹薛闫雷侯龙史陶黎贺顾毛郝龚邵钱严覃武戴莫孔汤欧"
	japaneseSurnames = "佐鈴高田伊渡山中小加吉松井木林斎森池橋阿石藤岡村"
)

type tables struct {
	kinds      map[string]kind
	cues       map[string]cue
	statuses   map[string]bool
	extensions map[string]bool
}

var vocabulary = sync.OnceValue(func() *tables {
	t := &tables{
		kinds: byWord(wordsByKind), cues: byWord(wordsByCue), extensions: byWord(extensions),
		statuses: byWord(map[bool]string{true: commonStatuses}),
	}
	for word, k := range byWord(wordsByKind) {
		if _, taken := t.kinds[word+"s"]; k == kindNoun && !taken {
			t.kinds[word+"s"] = k
		}
	}
	return t
})

func byWord[Class comparable](lists map[Class]string) map[string]Class {
	classes := map[string]Class{}
	for class, list := range lists {
		for word := range strings.FieldsSeq(list) {
			classes[word] = class
		}
	}
	return classes
}
