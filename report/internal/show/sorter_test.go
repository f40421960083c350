package show

import (
	"cmp"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestSorterGivesThePageOfAStableSortWhateverItsMemory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		times := rapid.SliceOfN(rapid.Int64Range(-3, 9), 0, 40).Draw(t, "times")
		q := Query{Limit: rapid.IntRange(0, 5).Draw(t, "limit"), Offset: rapid.IntRange(0, 5).Draw(t, "offset"), Tail: rapid.Bool().Draw(t, "tail")}
		s := q.newSorter(rapid.IntRange(4, 100).Draw(t, "memory"))
		defer s.close()
		var want, got []int
		for i, time := range times {
			want = append(want, i)
			if err := s.add(time, []byte(strconv.Itoa(i))); err != nil {
				t.Fatal(err)
			}
		}
		slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
		from, to := q.page(s.total)
		err := s.each(from, to, func(data []byte) error {
			i, err := strconv.Atoi(string(data))
			got = append(got, i)
			return err
		})
		if err != nil || !slices.Equal(got, want[from:to]) {
			t.Fatalf("got %v, %v; want %v", got, err, want[from:to])
		}
	})
}
